"""Classifiers that reply with labels or probabilities, and whose labels are learnt from those replies."""

import math
import sys
from abc import abstractmethod
from array import array
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from tipover.core.classifier import NO_LABELS, Classifier, Scores
from tipover.core.errors import ModelError, OptionError, TipoverError
from tipover.core.events import log
from tipover.core.meter import metered
from tipover.core.records import LABEL_JOINER, Answer, ModelInput
from tipover.models.options import ModelOptions
from tipover.models.written import read_label

Shares = dict[str, float]

#: A black box shows who it is only by its replies.
SAMPLE_TEXTS = ("The kettle boils quickly and looks lovely.", "Shares fell 4% after the app crashed. What a mess!")

LABELS_ONLY = "%s gives labels only, so the search must guess how near a flip is."

_SMALLEST_SHARE = 1e-20
_NUMBERED_LABELS = (("0", "1"), ("LABEL_0", "LABEL_1"), ("False", "True"))


def to_logits(shares: Scores, *, multi_label: bool) -> Scores:
    """A label that was not given gets 0, so margins stay the same when another label is met later."""
    against = np.maximum(1 - shares, _SMALLEST_SHARE) if multi_label else _SMALLEST_SHARE
    return np.asarray(np.log(np.maximum(shares, _SMALLEST_SHARE) / against))


def label_name(value: Any) -> str:
    return str(int(value)) if isinstance(value, float | np.floating) and float(value).is_integer() else str(value)


class ReplyClassifier(Classifier):
    """`labels` may grow with any call, so read it after the call whose columns it names."""

    def __init__(self, name: str, options: ModelOptions) -> None:
        self.name, self.multi_label = name, options.multi_label
        self._given = self._known = options.labels
        self._warned_of_sum = self._warned_of_one = False
        #: Whether replies list their labels by score, so that their order tells nothing about the model.
        self._ranked = False
        self._order_matters = False

    @abstractmethod
    def _replies(self, inputs: Sequence[ModelInput]) -> Sequence[Any]:
        """One for each input."""

    @property
    def labels(self) -> tuple[str, ...]:  # type: ignore[override]
        if not self._known:
            _ = self._probe
        return self._known

    def prepare_for_threshold(self) -> None:
        """A threshold is for the second of two labels, so from here on it must be known which that is."""
        _ = self._probe
        if self._given or self.multi_label or len(self._known) != 2:
            return
        if (numbered := tuple(sorted(self._known))) in _NUMBERED_LABELS:
            self._known = numbered
        else:
            self._order_matters = True
            self._check_order()

    def logits(self, inputs: Sequence[ModelInput], *, exact: bool = False) -> Scores:
        rows = []
        for read in metered(id(self), inputs, lambda due: list(map(self._packed, self._replies(due)))):
            if isinstance(read, ValueError):
                raise read
            rows.append(dict(zip(*read, strict=True)))
        for row in rows:
            self._learn(list(row))
            self._ranked |= len(row) == 2 and tuple(row) != self._known
        self._check_order()
        shares = np.array([[row.get(label, 0.0) for label in self._known] for row in rows])
        return to_logits(shares.reshape(len(rows), len(self._known)), multi_label=self.multi_label)

    def answer(
        self, inputs: Sequence[ModelInput], expected: Sequence[str] | None = None, *, exact: bool = False
    ) -> list[Answer]:
        # A stored run may ask about a label that this process has not met yet.
        for decision in dict.fromkeys(expected or ()):
            asked = decision.split(LABEL_JOINER) if self.multi_label else [decision]
            if new := [label for label in asked if label not in (NO_LABELS, *self.labels)]:
                self._learn(new)
        return super().answer(inputs, expected, exact=exact)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"labels_only": self.labels_only}

    @cached_property
    def _probe(self) -> list[dict[str, str]]:
        """Rounded, as a server's last digits change with its batches. Empty if the model takes no such texts."""
        known = self._known
        try:
            shares = self._probabilities(self.logits(SAMPLE_TEXTS))
        except TipoverError:
            raise
        except Exception:
            return []
        replies = [{name: f"{x:.2g}" for name, x in zip(self._known, row, strict=True) if x > 1e-9} for row in shares]
        if self.labels_only:
            # Two replies would pass for all its labels. Having none yet tells a scan that more may come.
            self._known = known
        return replies

    def _metered_scores(self, inputs: Sequence[ModelInput], *, exact: bool) -> Sequence[Scores]:
        """Labels may grow, so it is the replies that go by way of the meter."""
        return list(np.stack(self._logits_and_probabilities(inputs), axis=1))

    def _packed(self, reply: Any) -> tuple[tuple[str, ...], Sequence[float]] | ValueError:
        """The meter keeps many of these."""
        try:
            shares = self._read(reply)
        except ValueError as error:
            return error
        return self._known if tuple(shares) == self._known else tuple(map(sys.intern, shares)), array(
            "d", shares.values()
        )

    def _check_order(self) -> None:
        if self._order_matters and self._ranked:
            raise OptionError(
                f"{self.name} does not say which of {' and '.join(sorted(self._known))} is its second label, "
                "the one that --threshold is for. Name both with --labels, and that one last."
            )

    def _learn(self, labels: list[str]) -> None:
        new = [label for label in labels if label not in self._known]
        if new and self._given:
            raise ModelError(f"{self.name} has the label {new[0]!r}, which --labels lacks. Add it, or leave it out.")
        if new:
            # Bare labels come in the order of the texts, which must not show in the results.
            self._known = tuple(sorted([*self._known, *new])) if self.labels_only else (*self._known, *new)

    def _read(self, reply: Any) -> Shares:
        """A ValueError means that this one text got no answer; a ModelError, that none will."""
        if isinstance(reply, ValueError):
            raise reply
        reply = reply.tolist() if hasattr(reply, "tolist") else reply
        # A pipeline wraps its reply to one text in a list, or in two.
        while isinstance(reply, list) and len(reply) == 1 and isinstance(reply[0], list | Mapping):
            reply = reply[0]
        if reply is None or reply == "" or (isinstance(reply, float) and math.isnan(reply)):
            raise ValueError(f"{self.name} gave no answer")
        if isinstance(reply, Mapping):
            return self._read_fields(reply)
        if isinstance(reply, str | int) or (isinstance(reply, float) and reply.is_integer()):
            return self._bare([label_name(reply)])
        if isinstance(reply, list | tuple | set | frozenset):
            if self.multi_label and all(isinstance(item, str) for item in reply):
                return self._bare(list(reply))
            if all(isinstance(item, Real) for item in reply) and len(self._given) in (0, len(reply)):
                return self._checked(dict(zip(self._given or map(str, range(len(reply))), reply, strict=True)))
            with suppress(KeyError, TypeError):
                shares = {str(item["label"]): item["score"] for item in reply}
                self._ranked = True
                return self._checked(shares)
        raise ModelError(
            f"{self.name} answered {repr(reply)[:60]}. For each text, return a label or a {{label: probability}} dict; "
            "for several labels a text, add --multi-label."
        )

    def _read_fields(self, reply: Mapping[Any, Any]) -> Shares:
        """The dicts of transformers' pipelines, or else labels with their probabilities."""
        if isinstance(reply.get("labels"), list) and isinstance(reply.get("scores"), list):
            self._ranked = True
            return self._checked(dict(zip(map(str, reply["labels"]), reply["scores"], strict=True)))
        if (written := reply.get("generated_text")) is not None:
            if not self._given:
                raise ModelError(f"{self.name} writes its answers. Say with --labels which of them are labels.")
            text = written if isinstance(written, str) else written[-1]["content"]
            if (label := read_label(text, self._given)) is None:
                raise ValueError(f"The reply is no label: {text[:80]!r}")
            return self._bare([label])
        if not isinstance(label := reply.get("label"), str):
            return self._checked({label_name(label): share for label, share in reply.items()})
        if (score := reply.get("score")) is None:
            return self._bare([label])
        if self.multi_label:
            return self._checked({label: score})
        if len(self._given) == 2 and label in self._given:
            return self._checked({name: score if name == label else 1 - score for name in self._given})
        if score < 0.5 and set(self._known) <= {label} and not self._warned_of_one:
            self._warned_of_one = True
            log.warning(
                "%s gives its top label alone. If %s is its only output, add --labels 'not %s,%s'.",
                self.name,
                *[label] * 3,
            )
        return self._bare([label])

    def _bare(self, labels: list[str]) -> Shares:
        if not self.labels_only:
            self.labels_only, self.gives_confidence = True, False
            log.info(LABELS_ONLY, self.name)
        return dict.fromkeys(labels, 1.0)

    def _checked(self, reply: Mapping[str, Any]) -> Shares:
        try:
            shares = {label: float(share) for label, share in reply.items()}
        except (TypeError, ValueError):
            raise ModelError(f"{self.name} answered {repr(reply)[:60]}. Return a number for each label.") from None
        if not all(map(math.isfinite, shares.values())) or not (shares or self.multi_label):
            raise ValueError(f"{self.name} answered with no score, or one that is not a finite number")
        if not all(-1e-6 <= share <= 1 + 1e-6 for share in shares.values()):
            raise ModelError(f"{self.name} gave a score outside 0 to 1. Return probabilities, not logits or counts.")
        if self.multi_label:
            return shares
        if len(shares) == 1:
            raise ModelError(
                f"{self.name} gave the probability of {next(iter(shares))!r} alone, so that label would always win. "
                "Return every label's, or add --multi-label if it is a yes or no."
            )
        if abs(sum(shares.values()) - 1) > 0.05 and not self._warned_of_sum:
            self._warned_of_sum = True
            log.warning(
                "The probabilities of %s don't add up to 1. If each stands alone, add --multi-label.", self.name
            )
        return shares
