"""A name swapped for another of its kind, wherever it stands in the text."""

from collections.abc import Iterator, Sequence

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Operator, Proposal, Target
from tipover.core.words import match_case
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH, english
from tipover.lang.en.namelists import KINDS, SURNAMES

_KIND_OF = {name.lower(): kind for kind, names in KINDS.items() for name in names}
_LISTED = regex.compile(
    r"(?<![\w-])\L<names>(?!\w)", names=[f(n) for k in KINDS.values() for n in k for f in (str, str.upper)]
)
_NAME_INSIDE = regex.compile(r"(?<=\p{L},? )\p{Lu}\p{Ll}")
_MOST_NAMES = 4
_SWAPS_PER_NAME = 3


class SwapName(Operator):
    """Only people and listed kinds are swapped. A tagger can't tell a team from a firm, and that may be the label."""

    name, relation, max_moves = "swap-name", "entity", 2
    languages, needs_judges = (ENGLISH.code,), True

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit

    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        heads = [target.text[: target.visible] for target in targets]
        cased = [head for head in heads if _NAME_INSIDE.search(head)]
        found = dict(zip(cased, self._toolkit.names.find(cased) if cased else [], strict=True))
        proposals = []
        for target, head in zip(targets, heads, strict=True):
            people = [name.text.split() for name in found.get(head, ()) if name.kind == "PER"]
            # The first name stays, so that "he" and "she" still fit.
            names = {words[-1]: SURNAMES for words in people if len(words) > 1 and words[-1].istitle()}
            names |= {
                m[0]: KINDS[_KIND_OF[m[0].lower()]] for m in _LISTED.finditer(head) if _stands_alone(target.text, m)
            }
            proposals.append(Proposal(list(self._moves(target, names))))
        return proposals

    def _moves(self, target: Target, names: dict[str, tuple[str, ...]]) -> Iterator[Move]:
        ranks = {word.text: rank for rank, word in reversed(list(enumerate(target.words)))}
        for name in sorted(names, key=lambda name: ranks.get(name.split()[-1], len(ranks)))[:_MOST_NAMES]:
            places = list(
                regex.finditer(
                    rf"(?<!\w)(?:{regex.escape(name)}|{regex.escape(name.upper())}|{regex.escape(name.title())})(?!\w)",
                    target.text,
                )
            )
            others = [other for other in names[name] if other.lower() not in target.text.lower()]
            for other in target.random(self.name, name).sample(others, min(len(others), _SWAPS_PER_NAME)):
                # An acronym is in capitals without being shouted.
                edits = (Edit(*m.span(), other if m[0] in names[name] else match_case(other, m[0])) for m in places)
                yield Move(tuple(part for edit in edits for part in english.mend_article(target.text, edit)), name)


def _stands_alone(text: str, match: regex.Match[str]) -> bool:
    """Not in "Boston Globe" or "Paris, France", and with no "Chinese" left over from a "China"."""
    name, (start, end) = match[0], match.span()
    if _KIND_OF[name.lower()] in ("agency", "weekday", "weekend"):
        return True
    joined = regex.match(r",? \p{Lu}", text[end : end + 3]) or regex.search(
        r"\p{Lu}\w+,? \Z", text[max(0, start - 20) : start]
    )
    kin = {word.lower() for word in regex.findall(rf"\b{regex.escape(name[:2])}\w+", text)} - set(name.lower().split())
    return not joined and not any(word.endswith(("an", "ans", "ese", "ish", "ch", "i", "ek")) for word in kin)
