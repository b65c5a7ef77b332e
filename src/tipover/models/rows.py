"""Texts as rows of tokens, cut to the model's limit."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tipover.core.abilities import TokenSpans
from tipover.core.errors import OptionError
from tipover.core.events import log
from tipover.core.records import ModelInput, Seed
from tipover.runtime.encoding import CHARACTERS_PER_TOKEN, USUAL_LIMIT, Tokens, split_rows

_FEWEST_TEXT_TOKENS = 2
# A tokenizer without a limit names a huge one.
_NO_LIMIT = 10**9


@dataclass(frozen=True, slots=True)
class Row:
    """One pass through the model. An input may need several, and its logits are the sum of theirs.

    `labels` are the indices of the labels that this row has a part in. `spans` are there only when asked for.
    """

    tokens: Tokens
    labels: Sequence[int]
    spans: TokenSpans = ()


def has_relative_positions(config: Mapping[str, Any]) -> bool:
    """Such a model takes texts of any length, whatever number of positions its configuration names."""
    return config.get("position_biased_input") is False or config.get("model_type") in ("t5", "mt5", "umt5")


def choose_limit(tokenizer: Any, positions: int | None, wanted: int | None, *, relative: bool = False) -> int:
    """The tokenizer's limit, as in transformers' pipeline, if it has one and the model can take as many."""
    unbounded = relative or positions is None
    if wanted is None:
        if unbounded and tokenizer.model_max_length < _NO_LIMIT:
            return int(tokenizer.model_max_length)
        return int(min(tokenizer.model_max_length, positions or USUAL_LIMIT))
    if positions is not None and not unbounded and wanted > positions:
        raise OptionError(f"--max-tokens {wanted} is more than the model can take. Give at most {positions}.")
    return wanted


def require_room(limit: int, taken: int) -> None:
    if limit < taken + _FEWEST_TEXT_TOKENS:
        raise OptionError(
            f"A limit of {limit} tokens leaves no room for the text, as the model's own tokens and any template "
            f"take {taken}. Raise --max-tokens, or shorten the template."
        )


class TextEncoder:
    """Tokenises as the user's own service would: a typed `</s>` is whatever their tokenizer makes of it."""

    def __init__(self, tokenizer: Any, limit: int, cut: Literal["longest_first", "only_first"] = "longest_first"):
        require_room(limit, tokenizer.num_special_tokens_to_add(pair=True))
        self._tokenizer, self._limit, self._cut = tokenizer, limit, cut
        self._reach = limit * CHARACTERS_PER_TOKEN
        self._keeps_end = tokenizer.truncation_side == "left"
        if self._keeps_end:
            log.warning("This tokenizer cuts a long text at its start. Texts of over %d tokens are not edited.", limit)

    def rows(self, inputs: Sequence[ModelInput]) -> list[Tokens]:
        # A decoder's tokenizer makes nothing of an empty text, and no model takes that.
        stand_in = {"input_ids": [self._tokenizer.bos_token_id or self._tokenizer.eos_token_id or 0]}
        return [row if row["input_ids"] else stand_in for row in split_rows(self._encode(inputs))]

    def spans(self, seed: Seed) -> TokenSpans:
        encoded = self._encode([seed.model_input()], return_offsets_mapping=True)
        dropped = max(0, len(seed.text) - self._reach) if self._keeps_end else 0
        parts = zip(encoded["offset_mapping"][0], encoded.sequence_ids(0), strict=True)
        own = int(seed.partner_first and seed.partner is not None)
        return [(start + dropped, end + dropped) if part == own else None for (start, end), part in parts] or [None]

    def visible_length(self, seed: Seed) -> int:
        [row] = self.rows([seed.model_input()])
        reached = min(len(seed.text), self._reach)
        if len(row["input_ids"]) < self._limit:
            return reached
        if self._keeps_end:
            return 0
        if self._tokenizer.is_fast:
            return max((span[1] for span in self.spans(seed) if span), default=0)
        return bisect_left(
            range(reached), True, key=lambda end: self.rows([seed.model_input(seed.text[:end])]) == [row]
        )

    def _encode(self, inputs: Sequence[ModelInput], **options: bool) -> Any:
        kept = slice(-self._reach, None) if self._keeps_end else slice(self._reach)
        texts = [text[kept] if isinstance(text, str) else (text[0][kept], text[1][kept]) for text in inputs]
        return self._tokenizer(texts, truncation=self._cut, max_length=self._limit, **options)
