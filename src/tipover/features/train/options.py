"""Options of training. The defaults are the paper's recipe."""

from dataclasses import dataclass
from typing import Any, Literal

from tipover.core.errors import OptionError
from tipover.core.options import flag, option
from tipover.data.options import DataOptions
from tipover.runtime.options import MachineOptions

EPOCHS, GENERATIVE_EPOCHS = 9, 7
HOLDOUT_ROWS, HOLDOUT_SHARE = 2000, 0.2


@dataclass(frozen=True)
class Recipe:
    epochs: float | None = option(
        None, f"At most this many passes. Default: {EPOCHS}; {GENERATIVE_EPOCHS} for a generative model.", metavar="N"
    )
    steps: int | None = option(None, "Train for this many batches, in place of --epochs.", metavar="N")
    learning_rate: float = option(2e-5, "The peak, from which it falls to 0.", metavar="RATE")
    warmup: float = option(0.1, "The share of the steps in which the rate rises.", metavar="SHARE")
    patience: int = option(2, "Stop after this many epochs without a lower loss on the dev rows.", metavar="N")
    batch_size: int = option(16, "Rows a step.", metavar="N")

    def __post_init__(self) -> None:
        for name in ("epochs", "steps", "learning_rate", "patience", "batch_size"):
            if (value := getattr(self, name)) is not None and value <= 0:
                raise OptionError(f"{flag(name)} must be above 0.")
        if not 0 <= self.warmup < 1:
            raise OptionError("--warmup is a share of the steps: give a number from 0 to below 1.")
        if self.epochs is not None and self.steps is not None:
            raise OptionError("--epochs and --steps both say how long to train. Leave one of them out.")


@dataclass(frozen=True)
class SplitOptions:
    holdout: int | None = option(
        None,
        f"Rows kept out of training, to scan. Default: {HOLDOUT_ROWS:,}, or {HOLDOUT_SHARE:.0%} if that is fewer.",
        metavar="N",
    )
    dev: str | None = option(
        None, "Data that decides when to stop. Default: a tenth of the rows, at most 1,000.", metavar="DATA"
    )
    dev_split: str | None = option(None, "The split of --dev, or else of DATA, that does so.", metavar="NAME")

    def __post_init__(self) -> None:
        if self.holdout is not None and self.holdout < 1:
            raise OptionError("--holdout must be 1 or more.")


@dataclass(frozen=True)
class LearnerOptions:
    generative: bool = option(False, "Teach a language model to write the label, in place of adding a head.")
    template: str | None = option(
        None, "A generative model's prompt, with {text}. Default: an instruction that lists the labels.", metavar="TEXT"
    )
    chat: bool = option(False, "Put a generative model's prompt in its chat template.")
    max_tokens: int | None = option(
        None, "Cut inputs here, in training and afterwards. Default: the model's limit, at most 512.", metavar="N"
    )
    precision: Literal["fast", "exact"] = option(
        "fast", "fast computes in bfloat16 where the hardware has it. Weights stay float32.", metavar="fast|exact"
    )
    trust_remote_code: bool = option(False, "Let a checkpoint run its own code.", resumable=True)

    def __post_init__(self) -> None:
        if (self.template or self.chat) and not self.generative:
            raise OptionError("--template and --chat are for a model that writes its label. Add --generative.")


TRAIN_OPTIONS: dict[str, Any] = {
    "Recipe": Recipe,
    "Holdout": SplitOptions,
    "Model": LearnerOptions,
    "Data": DataOptions,
    "Machine": MachineOptions,
}
