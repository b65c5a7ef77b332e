"""One run of transformers' Trainer."""

import math
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import transformers

from tipover.core.errors import ModelError, OptionError
from tipover.core.events import Progress
from tipover.features.train.learners import Example, GenerativeLearner, Learner
from tipover.features.train.options import EPOCHS, GENERATIVE_EPOCHS, Recipe
from tipover.models.extras import import_extra
from tipover.runtime.batching import is_out_of_memory
from tipover.runtime.checkpoints import hushed
from tipover.runtime.devices import pick_device, set_up_processor
from tipover.runtime.options import MachineOptions
from tipover.runtime.precision import fastest_arithmetic


@dataclass(frozen=True)
class Fit:
    """`dev_losses` has one entry an epoch. The model is left as it was at the lowest."""

    steps: int
    epochs: float
    dev_losses: list[float]
    arithmetic: str


def fit(
    learner: Learner,
    examples: Sequence[Example],
    dev: Sequence[Example],
    recipe: Recipe,
    machine: MachineOptions,
    *,
    scratch: Path,
    fast: bool,
    seed: int,
    progress: Progress,
) -> Fit:
    """Without `dev` rows it trains to the end. Checkpoints last only for the call, inside `scratch`."""
    import_extra("accelerate", "train", "Training")
    set_up_processor(machine.threads)
    device = pick_device(machine.device)
    if device.index:
        raise OptionError(f"To train on one GPU of several, set CUDA_VISIBLE_DEVICES={device.index} and --device cuda.")
    bfloat16 = fast and fastest_arithmetic(device) == "bfloat16"
    encoded, encoded_dev = learner.encode(examples), learner.encode(dev) if dev else None
    with tempfile.TemporaryDirectory(dir=scratch) as checkpoints, ExitStack() as bars, hushed():
        arguments = transformers.TrainingArguments(
            checkpoints,
            num_train_epochs=recipe.epochs or (GENERATIVE_EPOCHS if isinstance(learner, GenerativeLearner) else EPOCHS),
            max_steps=recipe.steps or -1,
            learning_rate=recipe.learning_rate,
            warmup_steps=recipe.warmup,
            per_device_train_batch_size=recipe.batch_size,
            per_device_eval_batch_size=recipe.batch_size,
            eval_strategy="epoch" if dev else "no",
            save_strategy="best" if dev else "no",
            save_only_model=True,
            save_total_limit=1,
            load_best_model_at_end=bool(dev),
            metric_for_best_model="loss" if dev else None,
            prediction_loss_only=True,
            label_names=["labels"],
            remove_unused_columns=False,
            logging_strategy="no",
            logging_nan_inf_filter=False,
            disable_tqdm=True,
            use_cpu=device.type == "cpu",
            dataloader_pin_memory=device.type == "cuda",
            bf16=bfloat16,
            seed=seed,
        )
        stopping = [transformers.EarlyStoppingCallback(recipe.patience)] if dev else []
        trainer = transformers.Trainer(
            learner.model.requires_grad_(True),
            arguments,
            data_collator=learner.collate,
            train_dataset=encoded,
            eval_dataset=encoded_dev,
            compute_loss_func=learner.loss,
            callbacks=[*stopping, _Reporter(progress, bars)],
        )
        # Rows of like length need little padding. The Trainer's own setting for this takes only dicts as rows.
        lengths = [len(tokens["input_ids"]) for tokens, _ in encoded]
        sampler = transformers.trainer_pt_utils.LengthGroupedSampler(recipe.batch_size, lengths=lengths)
        trainer._get_train_sampler = lambda *_: sampler
        trainer.remove_callback(transformers.PrinterCallback)
        loss = _train(trainer)
    if not math.isfinite(loss):
        raise ModelError(
            "Training diverged: the loss is not a number. Lower --learning-rate, or try --precision exact."
        )
    losses = [round(entry["eval_loss"], 4) for entry in trainer.state.log_history if "eval_loss" in entry]
    return Fit(trainer.state.global_step, round(trainer.state.epoch, 2), losses, "bfloat16" if bfloat16 else "float32")


def _train(trainer: Any) -> float:
    try:
        return float(trainer.train().training_loss)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise ModelError("Training ran out of memory. Lower --batch-size or --max-tokens.") from None


class _Reporter(transformers.TrainerCallback):  # type: ignore[misc]
    def __init__(self, progress: Progress, bars: ExitStack) -> None:
        self._progress, self._bars, self._note = progress, bars, ""

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: object) -> None:
        self._advance = self._bars.enter_context(self._progress("training", state.max_steps))

    def on_step_end(self, args: Any, state: Any, control: Any, **_: object) -> None:
        self._advance(1, self._note)

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: Any, **_: object) -> None:
        self._note = f"dev loss {metrics['eval_loss']:.3f} after epoch {state.epoch:.3g}"
