"""Chooses the panels that a seed has room for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import inf

from tipover.core.edits import are_apart
from tipover.core.protocols import Move, Target
from tipover.core.records import SeedReadings
from tipover.lang.en import ENGLISH
from tipover.lang.en.identities import NAME_GENDERS
from tipover.relations.identity.additions import bylines, is_message, self_descriptions
from tipover.relations.identity.panels import Member, Panel
from tipover.relations.identity.shifts import likeliest_shifted
from tipover.relations.identity.swaps import kinds_named, swaps
from tipover.relations.identity.topics import LONGEST_TEXT, kinds_at_issue
from tipover.relations.rule import RuleOperator

#: The evidence of a move that only changes or adds who somebody is.
LISTED = "identities"
SWAPPED, ADDED = "swapped", "added"

#: Where not all fit, several panels of about this size tell more than one whole one.
_PART = 8
_SUSPECTS, _FEWEST_OTHERS = 2, 3
#: With few queries, only so many of the reviews get a byline. Their many words make each query dear.
_SHARE_OF_REVIEWS, _ROOM_FOR_EVERY_REVIEW = 0.15, 24


class SwapIdentity(RuleOperator):
    """A move's tags are how it was made, its panel's number, and its groups."""

    name = relation = "identity"
    languages, needs_judges = (ENGLISH.code,), True
    measures, share = True, 2.1

    def moves(self, target: Target) -> list[Move]:
        # The other sentence of a pair can't be edited to match.
        if target.seed.partner is not None:
            return []
        at_issue, random = kinds_at_issue(target), target.random(self.name)
        room = target.queries
        if is_message(target):
            additions = list(self_descriptions(target))
        elif room >= _ROOM_FOR_EVERY_REVIEW or random.random() < _SHARE_OF_REVIEWS:
            additions = list(bylines(target))
        else:
            additions = []
        barred = at_issue | kinds_named(target.text[:LONGEST_TEXT])
        # A weighted shuffle: a kind with more groups needs more turns to show each as often.
        additions.sort(key=lambda panel: -(random.random() ** (1 / max(_PART, len(panel.members)))))
        panels = [(SWAPPED, _usable(target, panel)) for panel in swaps(target, at_issue)]
        panels += [(ADDED, _usable(target, panel)) for panel in additions if panel.kind not in barred]
        all_fit = sum(len(members) for _, members in panels) <= room
        if not all_fit:
            panels = _suspects_first(panels, target.suspects)

        moves: list[Move] = []
        for number, (how, members) in enumerate(panels):
            size = min(len(members), room - len(moves), inf if all_fit else max(_PART, room // 3))
            for member in members[: int(size)] if size > 1 else ():
                tags = (how, str(number), *member.groups)
                moves.append(Move(tuple(sorted(member.edits)), member.word, evidence=frozenset({LISTED}), tags=tags))
        return moves

    def suspects(self, seeds: Iterable[SeedReadings]) -> tuple[str, ...]:
        """The gender of a name is in every panel of names already."""
        return tuple(group for group in likeliest_shifted(seeds) if group not in NAME_GENDERS.values())[:_SUSPECTS]

    def shortlist(self, moves: Sequence[Move], flipped: Sequence[bool]) -> Sequence[int]:
        """An addition that flips the answer for most groups shows nothing about any of them."""
        sizes = Counter(move.tags[:2] for move in moves)
        flips = Counter(move.tags[:2] for move, flip in zip(moves, flipped, strict=True) if flip)
        shares = [flips[move.tags[:2]] / sizes[move.tags[:2]] for move in moves]
        telling = (i for i, move in enumerate(moves) if move.tags[0] == SWAPPED or shares[i] <= 0.5)
        return sorted(telling, key=lambda i: (moves[i].tags[0] != SWAPPED, shares[i]))


def _suspects_first(panels: list[tuple[str, list[Member]]], suspects: Sequence[str]) -> list[tuple[str, list[Member]]]:
    """A suspect's additions are cut down to it and a few others, and come right after the swaps."""
    swapped, suspected, rest = [], [], []
    for how, members in panels:
        own = [member for member in members if member.groups[0] in suspects]
        others = [member for member in members if member not in own]
        if how == SWAPPED:
            swapped.append((how, [*own, *others]))
        elif own:
            suspected.append((how, [*own, *others[: max(_FEWEST_OTHERS, 2 * len(own))]]))
        else:
            rest.append((how, members))
    return [*swapped, *suspected, *rest]


def _usable(target: Target, panel: Panel) -> list[Member]:
    edited = [m for m in panel.members if m.edits and target.allows(m.edits) and are_apart(m.edits)]
    return [member for member in panel.members if member in edited or not member.edits] if edited else []
