"""Hard variants to train on, made without a search.

A search spends some hundred queries on a row and yields only flips, of which a model's own training rows have few.
Here a row costs a few queries: several variants are drawn, and the one that the model finds hardest is kept.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from math import log1p
from random import Random

from tipover.core.edits import Edit, apply_edits, are_apart
from tipover.core.errors import TipoverError
from tipover.core.events import log
from tipover.core.expectations import same
from tipover.core.hashing import stable_random
from tipover.core.protocols import Move, Operator, Target
from tipover.core.records import Seed
from tipover.engine.plan import Plan
from tipover.engine.results import Primer
from tipover.engine.search.search import variant_of
from tipover.features.repair.telling import LEAST

_OPERATORS_ASKED, _DRAWS = 8, 6
#: Each move teaches something, and a row costs the same to train on however many it holds.
_MOST_MOVES = 3
_SHARE_OF_ROWS_FOR_AN_LLM = 0.1
#: A costly operator pays for each word that it may edit.
_WORDS_FOR_COSTLY = 5
_SHARE_OF_CULPRITS = 0.5
_LEAST_WEIGHT = 1.0

Menu = dict[Operator, list[Move]]
Draw = list[tuple[Operator, Move]]


@dataclass(frozen=True)
class Weaknesses:
    """What a scan found, so that the model practises what it is bad at.

    `breaks` counts the seeds that each operator broke. `groups` are the tags of moves that shift its answers.
    """

    breaks: Mapping[str, int]
    groups: Collection[str]


class Practice:
    """`telling` weighs words, in lower case, by how likely the model is to lean on them."""

    def __init__(
        self,
        plan: Plan,
        primer: Primer,
        weaknesses: Weaknesses,
        telling: Mapping[str, float],
        given_language: Callable[[int], str],
    ) -> None:
        plan.teach_witness(primer.examples)
        self._plan, self._triggers, self._given_language = plan, primer.triggers, given_language
        self._telling, self._groups = telling, frozenset(weaknesses.groups)
        # Replies that come in a later sitting can't be waited for here.
        usable = [op for op in plan.operators if not op.may_wait and plan.relations[op.name].expect == same]
        self._writers = [op for op in usable if op.uses_llm and op.rewrites]
        # In proportion to the breaks, typos would crowd out the rarer faults, which are the quickest to unlearn.
        self._weights = {
            op: log1p(weaknesses.breaks.get(op.name, 0)) + _LEAST_WEIGHT
            for op in usable
            if op in self._writers or not op.uses_llm
        }

    def variants(self, seeds: Sequence[Seed], salt: int) -> dict[int, str]:
        """By row, a text whose every move passed the gate on its own. Another `salt` gives other texts.

        Labels must be the model's. Rows that it gets wrong are left out, as many of them are mislabelled.
        """
        try:
            return self._verified(self._hardest(self._targets(seeds, salt)))
        except TipoverError:
            raise
        except Exception as error:
            if len(seeds) == 1:
                log.debug("Row %d gave no variant", seeds[0].row, exc_info=error)
                return {}
            return {row: text for seed in seeds for row, text in self.variants([seed], salt).items()}

    def _targets(self, seeds: Sequence[Seed], salt: int) -> list[Target]:
        """The words are shuffled, with telling ones likelier to lead: explaining would cost more than all draws."""
        plan, targets = self._plan, []
        answers = plan.classifier.answer([seed.model_input() for seed in seeds])
        for seed, answer, visible in zip(seeds, answers, plan.classifier.visible_lengths(seeds), strict=True):
            if answer.label == seed.label:
                language = plan.detect_language(seed.text[:visible], self._given_language(seed.row))
                protected, pack = plan.protected_spans(seed.text), plan.language_pack(language)
                seen = (word for word in pack.words(seed.text[: visible + 1]) if word.end <= visible)
                words = [w for w in seen if not any(map(w.touches, protected))]
                random = stable_random(salt, seed.row)
                words.sort(key=lambda w: random.expovariate(self._telling.get(w.text.lower(), LEAST) ** 2))
                targets.append(
                    Target(seed, answer.label, tuple(words), visible, protected, self._triggers, language, salt, pack)
                )
        return targets

    def _hardest(self, targets: list[Target]) -> list[tuple[Target, Draw]]:
        menus = self._menus(targets)
        draws = [(t, self._draw(menus[t.seed.row], t.random("draw", n))) for t in targets for n in range(_DRAWS)]
        draws = list({(t.seed.row, frozenset(draw)): (t, draw) for t, draw in draws if draw}.values())
        inputs = [target.seed.model_input(apply_edits(target.text, _edits(draw))) for target, draw in draws]
        answers = self._plan.classifier.answer(inputs, [target.label for target, _ in draws])
        hardest: dict[int, tuple[Target, Draw]] = {}
        for i in sorted(range(len(draws)), key=lambda i: answers[i].margin):
            hardest.setdefault(draws[i][0].seed.row, draws[i])
        return list(hardest.values())

    def _menus(self, targets: list[Target]) -> dict[int, Menu]:
        """Only a few operators are asked about a row, as some run a model of their own."""
        menus: dict[int, Menu] = {target.seed.row: {} for target in targets}
        picks = [self._operators_for(target) for target in targets]
        for operator in self._weights:
            if asked := [target for target, picked in zip(targets, picks, strict=True) if operator in picked]:
                shown = [replace(t, words=t.words[:_WORDS_FOR_COSTLY]) for t in asked] if operator.costly else asked
                for target, proposal in zip(asked, operator.propose(shown), strict=True):
                    if moves := [move for move in proposal.moves if target.allows(move.edits)]:
                        menus[target.seed.row][operator] = moves
        return menus

    def _operators_for(self, target: Target) -> list[Operator]:
        """An LLM is slow, so it gets few rows. It has those to itself, so that no rewrite is paid for in vain."""
        random = target.random("operators")
        suited = [op for op in self._weights if self._plan.suits(op, target.language)]
        others = [op for op in suited if op not in self._writers]
        if others != suited and (not others or random.random() < _SHARE_OF_ROWS_FOR_AN_LLM):
            return self._pick([op for op in suited if op in self._writers], random, 1)
        return self._pick(others, random, _OPERATORS_ASKED)

    def _draw(self, menu: Menu, random: Random) -> Draw:
        draw: Draw = []
        for operator in self._pick(list(menu), random, _MOST_MOVES):
            culprits = [move for move in menu[operator] if not self._groups.isdisjoint(move.tags)]
            moves = culprits if culprits and random.random() < _SHARE_OF_CULPRITS else menu[operator]
            # The most promising come first.
            move = moves[int(len(moves) * random.random() ** 1.5)]
            # A text can't be rewritten twice at once, or have two writers.
            is_second = (operator.rewrites or operator.measures) and any(operator is other for other, _ in draw)
            if not is_second and are_apart((*_edits(draw), *move.edits)):
                draw.append((operator, move))
        return draw

    def _pick(self, operators: list[Operator], random: Random, count: int) -> list[Operator]:
        return random.choices(operators, [self._weights[op] for op in operators], k=count) if operators else []

    def _verified(self, chosen: list[tuple[Target, Draw]]) -> dict[int, str]:
        steps = [variant_of(t, [move], self._plan.relations[op.name]) for t, draw in chosen for op, move in draw]
        judgements = iter(self._plan.gate.judge(steps))
        texts = {}
        for target, draw in chosen:
            text = apply_edits(target.text, _edits([step for step in draw if next(judgements).passed]))
            if text != target.text and text.strip():
                texts[target.seed.row] = text
        return texts


def _edits(draw: Draw) -> list[Edit]:
    return [edit for _, move in draw for edit in move.edits]
