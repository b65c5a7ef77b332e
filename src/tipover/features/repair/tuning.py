"""Training a classifier further, on given rows."""

from collections.abc import Sequence
from pathlib import Path

from tipover.core.errors import DataError
from tipover.core.events import Progress, no_progress
from tipover.features.repair.drilling import can_be_drilled, drill
from tipover.features.repair.drills import Drills
from tipover.features.train.fitting import Fit, fit
from tipover.features.train.learners import Example
from tipover.features.train.options import Recipe
from tipover.features.train.saving import new_folder
from tipover.features.train.starting import from_classifier
from tipover.models.options import ModelOptions
from tipover.runtime.options import MachineOptions


def fine_tune(
    model: str,
    examples: Sequence[Example],
    out: Path,
    recipe: Recipe,
    options: ModelOptions | None = None,
    *,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Fit:
    """Trains the classifier in a folder or on the hub, with its own head or prompt, and saves it in the new `out`.

    Each example is a text or a pair and one of the model's labels. It trains for all of the recipe's epochs or steps.
    """
    if not examples:
        raise DataError("There are no rows to train on.")
    options = options or ModelOptions()
    machine, fast = MachineOptions(options.device, options.threads), options.precision == "fast"
    with new_folder(out) as draft:
        learner = from_classifier(model, options)
        result = fit(learner, examples, (), recipe, machine, scratch=draft, fast=fast, seed=seed, progress=progress)
        learner.save(draft)
    return result


def drill_copy(
    model: str,
    drills: Drills,
    out: Path,
    steps: int,
    options: ModelOptions | None = None,
    *,
    seed: int = 0,
    progress: Progress = no_progress,
) -> bool:
    """Drills the classifier in a folder or on the hub, and saves it in the new `out`. False if it can't be drilled."""
    options = options or ModelOptions()
    learner = from_classifier(model, options)
    if not (drills and can_be_drilled(learner)):
        return False
    with new_folder(out) as draft:
        drill(learner, drills, steps, fast=options.precision == "fast", seed=seed, progress=progress)
        learner.save(draft)
    return True
