"""A Python function as a classifier."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tipover.core.errors import ModelError
from tipover.core.hashing import stable_hash
from tipover.core.records import ModelInput
from tipover.models.options import ModelOptions
from tipover.models.replies import ReplyClassifier
from tipover.runtime.plugins import identity


class FunctionClassifier(ReplyClassifier):
    """`spec` is the py:... that named the function. Then its whole file counts as the model."""

    def __init__(self, function: Callable[[list[ModelInput]], Any], options: ModelOptions, spec: str = "") -> None:
        super().__init__(spec or getattr(function, "__name__", type(function).__name__), options)
        self._function = function
        code = function.func if isinstance(function, partial) else function
        self._source = [identity(code)]
        if spec:
            with suppress(OSError, TypeError, AttributeError):
                self._source.append(Path(inspect.getmodule(code).__file__).read_text("latin-1"))  # type: ignore[arg-type, union-attr]

    def fingerprint(self) -> str:
        # The replies tell of weights that the code loads from elsewhere.
        return stable_hash(self._source, self._probe, self.multi_label, self.threshold)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"kind": "function"}

    def _replies(self, inputs: Sequence[ModelInput]) -> Sequence[Any]:
        replies = self._function(list(inputs))
        if hasattr(replies, "columns") and hasattr(replies, "to_dict"):
            replies = replies.to_dict("records")
        if len(inputs) == 1 and isinstance(replies, Mapping) and {"labels", "scores"} <= replies.keys():
            replies = [replies]
        if isinstance(replies, str | Mapping) or not isinstance(replies, Iterable):
            raise ModelError(
                f"{self.name} returned a {type(replies).__name__}. "
                "It must take a list of texts and return a list with an answer for each."
            )
        replies = list(replies)
        if len(replies) != len(inputs):
            raise ValueError(f"{self.name} gave {len(replies)} answers for {len(inputs)} texts")
        return replies
