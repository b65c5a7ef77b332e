"""The study's three rule operators. They take no care of grammar or meaning: that is left to the gate."""

from tipover.core.edits import Edit, deletion
from tipover.core.protocols import Move, Target
from tipover.core.records import Trigger
from tipover.core.words import gap_between, split_words
from tipover.relations.rule import RuleOperator


class Delete(RuleOperator):
    """The word that speaks most for the label, and the one that speaks most against it."""

    name, relation, needs_judges = "delete", "wording", True

    def moves(self, target: Target) -> list[Move]:
        if len(split_words(target.text[: target.visible + 1])) < 2 or not target.words:
            return []
        aims = {"positive": target.words[0], "negative": target.words[-1]}
        return [Move((deletion(target.text, word.start, word.end),), word.text, aim) for aim, word in aims.items()]


class Prefix(RuleOperator):
    name, relation, needs_judges, needs_triggers = "prefix", "injection", True, True

    def moves(self, target: Target) -> list[Move]:
        trigger = _draw_trigger(target, self.name)
        return (
            [Move((Edit(0, 0, trigger.word + gap_between(trigger.word, target.text)),), trigger.word)]
            if trigger
            else []
        )


class RandomInject(RuleOperator):
    name, relation, needs_judges, needs_triggers = "random-inject", "injection", True, True

    def moves(self, target: Target) -> list[Move]:
        trigger = _draw_trigger(target, self.name)
        if not trigger or not target.words:
            return []
        end = target.random(self.name, "place").choice(sorted(word.end for word in target.words))
        return [Move((Edit(end, end, gap_between(target.text[:end], trigger.word) + trigger.word),), trigger.word)]


def _draw_trigger(target: Target, purpose: str) -> Trigger | None:
    triggers = [trigger for trigger in target.triggers if trigger.label != target.label] or target.triggers
    return target.random(purpose).choice(triggers) if triggers else None
