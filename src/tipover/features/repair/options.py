"""Options of a repair."""

from dataclasses import dataclass

from tipover.core.errors import OptionError
from tipover.core.options import flag, option
from tipover.features.scan.options import INNER_SCAN_OPTIONS
from tipover.features.train.options import Recipe

#: These two bound a round's arithmetic, whatever the length of the texts.
VARIANT_TOKENS, DRILL_STEPS = 72_000, 900


@dataclass(frozen=True)
class RepairOptions:
    rounds: int = option(1, "Times to scan, train and scan again.", metavar="N", resumable=True)
    scan_rows: int = option(100, "Training rows to scan in each round.", metavar="N")
    variants: int | None = option(
        None,
        f"Edited copies of rows to make in each round. Default: as many as hold {VARIANT_TOKENS:,} tokens.",
        metavar="N",
    )
    drill_steps: int | None = option(
        None,
        f"Batches of typos and synonyms to teach the lowest layers first. Default: {DRILL_STEPS} at most.",
        metavar="N",
    )
    dev: str | None = option(
        None, "Rows that judge the rounds. Default: a fifth of DATA, at most 1,000 rows.", metavar="DATA"
    )
    dev_rows: int = option(200, "Dev rows to scan after each round. Accuracy is taken on all.", metavar="N")
    max_accuracy_loss: float = option(0.01, "Keep no round that loses more accuracy than this.", metavar="SHARE")
    export: str | None = option(
        None,
        "Train nothing, and write the extra rows to this .csv, .jsonl or .parquet.",
        metavar="FILE",
        resumable=True,
    )
    epochs: float | None = option(None, "Passes over each round's rows. Default: 1.", metavar="N")
    steps: int | None = option(None, "Batches in each round, in place of --epochs.", metavar="N")
    learning_rate: float = option(3e-5, "The peak in each round.", metavar="RATE")
    batch_size: int = option(16, "Rows a step.", metavar="N")

    def __post_init__(self) -> None:
        for name, least in {"rounds": 1, "scan_rows": 1, "dev_rows": 1, "variants": 0, "drill_steps": 0}.items():
            if (value := getattr(self, name)) is not None and value < least:
                raise OptionError(f"{flag(name)} must be {least} or more.")
        if not 0 <= self.max_accuracy_loss <= 1:
            raise OptionError("--max-accuracy-loss is a share of rows: give 0.01 for one point.")
        self.recipe()

    def recipe(self) -> Recipe:
        epochs = 1 if self.epochs is None and self.steps is None else self.epochs
        return Recipe(epochs=epochs, steps=self.steps, learning_rate=self.learning_rate, batch_size=self.batch_size)


REPAIR_OPTIONS = {"Repair": RepairOptions, **INNER_SCAN_OPTIONS}
