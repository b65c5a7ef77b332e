"""A name swapped for another of its kind, wherever it stands in the text."""

from collections.abc import Iterator, Sequence

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Operator, Proposal, Target
from tipover.core.words import Span, match_case
from tipover.helpers.names import Name
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH, english
from tipover.lang.en.namelists import FIRMS, KINDS, PLACES, SURNAMES, TIMES_AND_SOURCES
from tipover.lang.en.tagger import word_classes
from tipover.relations.entity.kinds import KindGuesser

#: The evidence of a swap of names that are typed in lower case, which the gate can't tell from other words.
NAMED = "names"

_KIND_OF = {name.lower(): kind for kind, names in KINDS.items() for name in names}
_LISTED = regex.compile(r"(?i)(?<![\w-])\L<names>(?![\w-])", names=list(_KIND_OF))
_NAME_INSIDE = regex.compile(r"(?<=[\p{L}\d],? )\p{Lu}\p{Ll}")
_LEGAL_FORM = regex.compile(r"(.+?),? (?:Inc|Corp|Corporation|Ltd|Co|Plc|LLC|AG|SA|Group|Holdings)\b")
_BEFORE_A_PLACE = ("in", "near", "from", "to", "at", "for", "around")
_BEFORE_A_NAME = (*_BEFORE_A_PLACE, "on", "with", "using", "my")
_MOST_NAMES = 4
_SWAPS_PER_NAME = 5

#: The names in a text, each with those that can stand for it.
Swaps = dict[str, Sequence[str]]


class SwapName(Operator):
    """People, places, firms and products. Not teams or titles, which may be all that shows the label."""

    name, relation, max_moves = "swap-name", "entity", 2
    languages, needs_judges = (ENGLISH.code,), True

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit, self._guesser = toolkit, KindGuesser(toolkit)

    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        heads = [target.text[: target.visible] for target in targets]
        cased = [head for head in heads if _NAME_INSIDE.search(head)]
        found = dict(zip(cased, self._toolkit.names.find(cased) if cased else [], strict=True))
        unlisted = {head: [name for name in names if _may_be_guessed(head, name)] for head, names in found.items()}
        asked = list(dict.fromkeys((name.text, name.kind == "LOC") for names in unlisted.values() for name in names))
        kinds = dict(zip(asked, self._guesser.guess(asked), strict=True))
        proposals = []
        for target, head in zip(targets, heads, strict=True):
            guessed = ((name.text, kinds[name.text, name.kind == "LOC"]) for name in unlisted.get(head, ()))
            swaps: Swaps = {name: KINDS[kind] for name, kind in guessed if kind}
            swaps |= _people_and_firms(head, found.get(head, ())) | _listed(head, found.get(head, ()))
            proposals.append(Proposal(list(self._moves(target, swaps))))
        return proposals

    def _moves(self, target: Target, swaps: Swaps) -> Iterator[Move]:
        ranks = {word.text: rank for rank, word in reversed(list(enumerate(target.words)))}
        labels = set(regex.findall(r"\p{Lu}?\p{Ll}+", " ".join((target.label, *target.labels))))
        labels = {word.lower() for word in labels}
        names = [name for name in swaps if labels.isdisjoint(name.lower().split())]
        for name in sorted(names, key=lambda name: ranks.get(name.split()[-1], len(ranks)))[:_MOST_NAMES]:
            spellings = [name, name.upper(), name.title()]
            places = list(regex.finditer(r"(?<!\w)\L<names>(?!\w)", target.text, names=spellings))
            others = [o for o in swaps[name] if o.lower() not in target.text.lower() and o.lower() not in labels]
            for other in target.random(self.name, name).sample(others, min(len(others), _SWAPS_PER_NAME)):
                edits = (Edit(*place.span(), _written_like(other, place[0])) for place in places)
                mended = tuple(part for edit in edits for part in english.mend_article(target.text, edit))
                yield Move(mended, name, evidence=frozenset({NAMED}))


def _written_like(name: str, old: str) -> str:
    """An acronym is in capitals without being shouted."""
    return name.lower() if old.islower() else name if len(old) <= 4 else match_case(name, old)


def _people_and_firms(text: str, names: Sequence[Name]) -> Swaps:
    """A first name stays, so that "he" and "she" still fit, and so does a firm's legal form."""
    people = [name.text.split() for name in names if name.kind == "PER"]
    swaps: Swaps = {words[-1]: SURNAMES for words in people if len(words) > 1 and words[-1].istitle()}
    for name in (name for name in names if name.kind == "ORG"):
        firm = _LEGAL_FORM.match(text, name.start, name.end + 14)
        # Its short form elsewhere in the text would be left behind.
        if firm and firm.end(1) <= name.end and text.count(firm[1].split()[0]) == text.count(firm[1]):
            swaps[firm[1]] = FIRMS
    return swaps


def _listed(text: str, found: Sequence[Name]) -> Swaps:
    swaps: Swaps = {}
    for match in _LISTED.finditer(text):
        kind, before = _KIND_OF[match[0].lower()], english.neighbours(text, *match.span())[0]
        is_a_word = bool(word_classes(match[0].lower()))
        tagged = next((name.kind for name in found if name.start <= match.start() < name.end), None)
        if match[0].islower():
            is_a_name = before in _BEFORE_A_NAME and not is_a_word
        else:
            # "Boston beat Denver" is about teams.
            is_a_name = kind not in PLACES or tagged not in ("ORG", "PER")
        if is_a_name and (kind in TIMES_AND_SOURCES or _stands_alone(text, match.span())):
            swaps[match[0]] = KINDS[kind]
    return swaps


def _may_be_guessed(text: str, name: Name) -> bool:
    before = english.neighbours(text, name.start, name.end)[0]
    fits = before in _BEFORE_A_PLACE if name.kind == "LOC" else name.kind != "PER" and before != "the"
    is_new = name.text.lower() not in _KIND_OF and len(name.text) > 2
    whole = text.count(name.text.split()[0]) == text.count(name.text.split()[-1]) == text.count(name.text)
    return fits and is_new and whole and _stands_alone(text, (name.start, name.end))


def _stands_alone(text: str, span: Span) -> bool:
    """Not in "Boston Globe", "Paris, France" or "Firefox 2", and with no "Chinese" left over from a "China"."""
    (start, end), name = span, text[slice(*span)]
    joined = regex.match(r",? \p{Lu}| \d", text[end : end + 3]) or regex.search(
        r"\p{Lu}\w+,? \Z", text[max(0, start - 20) : start]
    )
    start_alike = regex.findall(rf"\b{regex.escape(name[:2].title())}\w+", text)
    kin = {word.lower() for word in start_alike} - set(name.lower().split())
    return not joined and not any(word.endswith(("an", "ans", "ese", "ish", "ch", "i", "ek")) for word in kin)
