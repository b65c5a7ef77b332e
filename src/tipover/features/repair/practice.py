"""Hard variants to train on, made without a search.

A search spends some hundred queries on a row and yields only flips, of which a model's own training rows have few.
Here a row costs a few queries: several variants are drawn, and the one that the model finds hardest is kept.
"""

from collections.abc import Callable, Mapping, Sequence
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

_DRAWS = 6
#: Each move teaches something, and a row costs the same to train on however many it holds.
_MOST_MOVES = 3
_SHARE_OF_ROWS_FOR_COSTLY = 0.25

Menu = dict[Operator, list[Move]]
Draw = list[tuple[Operator, Move]]


class Practice:
    """`breaks` counts the seeds that each operator broke in a scan, so that the model practises what it is bad at."""

    def __init__(
        self, plan: Plan, primer: Primer, breaks: Mapping[str, int], given_language: Callable[[int], str]
    ) -> None:
        plan.teach_witness(primer.examples)
        self._plan, self._triggers, self._given_language = plan, primer.triggers, given_language
        # An LLM would take longer over these rows than all the rest of a repair.
        usable = (op for op in plan.operators if not op.uses_llm and plan.relations[op.name].expect == same)
        self._weights = {op: breaks.get(op.name, 0) + 0.5 for op in usable}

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
        """The words come in random order: explaining a row would cost more than all its draws."""
        plan, targets = self._plan, []
        answers = plan.classifier.answer([seed.model_input() for seed in seeds])
        for seed, answer, visible in zip(seeds, answers, plan.classifier.visible_lengths(seeds), strict=True):
            if answer.label == seed.label:
                language = plan.detect_language(seed.text[:visible], self._given_language(seed.row))
                protected, pack = plan.protected_spans(seed.text), plan.language_pack(language)
                seen = (word for word in pack.words(seed.text[: visible + 1]) if word.end <= visible)
                words = [w for w in seen if not any(map(w.touches, protected))]
                stable_random(salt, seed.row).shuffle(words)
                targets.append(
                    Target(seed, answer.label, tuple(words), visible, protected, self._triggers, language, salt, pack)
                )
        return targets

    def _hardest(self, targets: list[Target]) -> list[tuple[Target, Draw]]:
        menus = self._menus(targets)
        draws = [(t, self._draw(menus[t.seed.row], t.random("draw", n))) for t in targets for n in range(_DRAWS)]
        draws = [(target, draw) for target, draw in draws if draw]
        inputs = [target.seed.model_input(apply_edits(target.text, _edits(draw))) for target, draw in draws]
        answers = self._plan.classifier.answer(inputs, [target.label for target, _ in draws])
        hardest: dict[int, tuple[Target, Draw]] = {}
        for i in sorted(range(len(draws)), key=lambda i: answers[i].margin):
            hardest.setdefault(draws[i][0].seed.row, draws[i])
        return list(hardest.values())

    def _menus(self, targets: list[Target]) -> dict[int, Menu]:
        """Only a few operators are asked about a row, as some run a model of their own."""
        menus: dict[int, Menu] = {target.seed.row: {} for target in targets}
        picks = []
        for target in targets:
            random = target.random("operators")
            costly = random.random() < _SHARE_OF_ROWS_FOR_COSTLY
            suited = [op for op in self._weights if self._plan.suits(op, target.language) and (costly or not op.costly)]
            picks.append(self._pick(suited, random, _DRAWS))
        for operator in self._weights:
            if asked := [target for target, picked in zip(targets, picks, strict=True) if operator in picked]:
                for target, proposal in zip(asked, operator.propose(asked), strict=True):
                    if moves := [move for move in proposal.moves if target.allows(move.edits)]:
                        menus[target.seed.row][operator] = moves
        return menus

    def _draw(self, menu: Menu, random: Random) -> Draw:
        draw: Draw = []
        for operator in self._pick(list(menu), random, _MOST_MOVES):
            move = random.choice(menu[operator])
            if are_apart((*_edits(draw), *move.edits)):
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
