"""Names of people, organisations and places."""

from collections.abc import Sequence
from dataclasses import dataclass

from tipover.core.words import split_words
from tipover.helpers.base import HelperModel
from tipover.runtime.encoding import Batch, split_rows

_SURE = 0.8


@dataclass(frozen=True, slots=True)
class Name:
    """`kind` is the model's own: PER, ORG, LOC or MISC for the default one."""

    text: str
    start: int
    end: int
    kind: str


class NameFinder(HelperModel):
    auto_class = "AutoModelForTokenClassification"

    def find(self, texts: Sequence[str]) -> list[list[Name]]:
        """Whole words only, and only in as much of each text as the model reads."""

        def step(batch: Batch, _: list[int]) -> list[list[str]]:
            shares, labels = self.model(**batch).logits.float().softmax(-1).max(-1)
            names = self.model.config.id2label
            return [
                [names[label] if share > _SURE else "O" for share, label in zip(*row, strict=True)]
                for row in zip(shares.tolist(), labels.tolist(), strict=True)
            ]

        if not texts:
            return []
        heads = [text[: 20 * self.max_tokens] for text in texts]
        encoded = self.tokenizer(heads, truncation=True, max_length=self.max_tokens, return_offsets_mapping=True)
        parts = zip(heads, encoded["offset_mapping"], self.run(step, split_rows(encoded)), strict=True)
        return [_gather(text, offsets, tags) for text, offsets, tags in parts]


def _gather(text: str, offsets: list[tuple[int, int]], tags: list[str]) -> list[Name]:
    """A word takes the tag of its first token."""
    at = {start + text[start:end].startswith(" "): tag for (start, end), tag in zip(offsets, tags, strict=False) if end}
    names: list[Name] = []
    for word in split_words(text):
        place, _, kind = at.get(word.start, "O").rpartition("-")
        if kind != "O":
            start, end = word.start, word.end - 2 * word.text.endswith(("'s", "’s"))
            if place != "B" and names and names[-1].kind == kind and text[names[-1].end : start] in (" ", ". "):
                start = names.pop().start
            names.append(Name(text[start:end], start, end, kind))
    return names
