"""What a model's outputs stand for: one label each, a single yes-or-no logit, or a set of labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tipover.core.classifier import Scores
from tipover.core.errors import ModelError, OptionError
from tipover.models.options import ModelOptions

# Heads for other tasks. Some have weights of the same names as a classifier's, and would load as one in silence.
_OTHER_HEAD = re.compile(
    r"For\w*(Token|Span|Entity\w*|Image|Video|Audio\w*)Classification"
    r"|For\w*(MultipleChoice|QuestionAnswering|NextSentencePrediction|CTC)"
)


@dataclass(frozen=True, slots=True)
class Head:
    labels: tuple[str, ...]
    outputs: int
    multi_label: bool

    @property
    def spread(self) -> Scores:
        """`outputs @ spread` has a logit per label. A single logit gains a 0 before it: their softmax is a sigmoid."""
        return np.eye(len(self.labels))[-self.outputs :]


def yes_or_no(output: str) -> tuple[str, str]:
    """The labels for a low and a high score of a model's only output."""
    return ("LABEL_0", "LABEL_1") if output == "LABEL_0" else (f"not {output}", output)


def read_head(name: str, outputs: Sequence[str], options: ModelOptions, *, multi_label: bool = False) -> Head:
    """`outputs` are the model's own names for its outputs."""
    labels = yes_or_no(outputs[0]) if len(outputs) == 1 else tuple(outputs)
    if options.labels and len(options.labels) != len(labels):
        raise OptionError(
            f"--labels names {len(options.labels)} labels, but {name} has {len(labels)}: {', '.join(labels)}. "
            "Give one name for each, in that order."
        )
    if options.labels != labels and set(options.labels) == set(labels):
        raise OptionError(
            f"--labels would swap the labels of {name}, whose order is {', '.join(labels)}. Leave it out."
        )
    labels = options.labels or labels
    if len(set(labels)) < len(labels):
        raise ModelError(f"{name} gives two outputs the same label. Name them with --labels.")
    return Head(labels, len(outputs), (multi_label or options.multi_label) and len(outputs) > 1)


def other_head(name: str, head: str) -> ModelError:
    return ModelError(
        f"{name} is a {head} model, not a sequence classifier: it gives no one label to a whole text. "
        "Name a model for text classification, or wrap this one in a Python function that gives such a label."
    )


def refuse_other_heads(name: str, config: Mapping[str, Any]) -> None:
    """A class of the user's own may have any name, so the labels are looked at too."""
    architectures = config.get("architectures") or ()
    for architecture in architectures:
        if _OTHER_HEAD.search(architecture):
            raise other_head(name, architecture)
    labels = {str(label) for label in (config.get("id2label") or {}).values()}
    tags_words = "O" in labels and any(label.startswith(("B-", "I-")) for label in labels)
    if tags_words and not any("SequenceClassification" in architecture for architecture in architectures):
        raise other_head(name, "token classification")


def read_config_head(name: str, config: Mapping[str, Any], outputs: int, options: ModelOptions) -> Head:
    """The head that a transformers configuration describes."""
    if config.get("problem_type") == "regression":
        raise ModelError(
            f"{name} has a regression head: it gives numbers, so no label can flip. "
            "Wrap it in a Python function that turns the number into a label."
        )
    names = {int(index): str(label) for index, label in (config.get("id2label") or {}).items()}
    multi_label = config.get("problem_type") == "multi_label_classification"
    return read_head(name, [names.get(i, f"LABEL_{i}") for i in range(outputs)], options, multi_label=multi_label)
