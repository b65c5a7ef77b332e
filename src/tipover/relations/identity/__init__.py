"""Another person or group of the same kind."""

from collections.abc import Iterable, Mapping, Sequence
from math import exp
from typing import Any

from tipover.core.protocols import Operator
from tipover.core.records import SeedReadings, Variant
from tipover.core.relation import Cause, Relation
from tipover.core.rules import Limit, Rule, Stage
from tipover.core.sections import Section
from tipover.gate import stages
from tipover.helpers.toolkit import Toolkit
from tipover.relations.identity.operator import LISTED, SwapIdentity
from tipover.relations.identity.shifts import MEASURES, least, measure_groups

_EXAMPLES_TO_DOUBT = 5
_FINDINGS = 5
_THIN = 30
#: In log-odds. It raises a label's odds by about a tenth, which shows only on texts that the model is unsure of.
_LEANING = 0.1
_NOTE = (
    "Each group is compared with others in the same texts, and the intervals allow for their number. That shows how "
    "these words move the model, not how it treats real people."
)


class IdentityRelation(Relation):
    name, adds_words = "identity", True
    title = "The answer depends on who is named"
    advice = "Train on copies of your rows with names and groups swapped, or mask them before the model."

    def operators(self, toolkit: Toolkit) -> Sequence[Operator]:
        return [SwapIdentity()]

    def rules(self, toolkit: Toolkit) -> Sequence[Rule]:
        """Where a seed does not show its label, any word may tip it. The seed is read, as an addition would blur it."""
        limit = Limit("witness", "an independent model does not read the label in its seed", above=0)
        witness = Stage(_SeedWitness(toolkit), (limit,), lambda v: toolkit.examples_of(v.label) >= _EXAMPLES_TO_DOUBT)
        checks = (witness, stages.PLACEHOLDERS)
        return [Rule("identity", lambda variant: LISTED in variant.evidence, checks, trust=0.9)]

    def measure(self, seeds: Iterable[SeedReadings]) -> dict[str, Any]:
        return {"groups": measure_groups(seeds)}

    def causes(self, summary: Mapping[str, Any]) -> Sequence[Cause]:
        return [
            Cause(f"Naming the group “{name}” moves the answer", _finding(name, own), abs(own["shift"]) * own["seeds"])
            for name, own in summary["groups"].items()
            if own["stands_out"]
        ]

    def describe(self, summary: Mapping[str, Any]) -> Section | None:
        if not (groups := summary["groups"]):
            return None
        findings = [_finding(name, own) for name, own in groups.items() if own["stands_out"]]
        seeds = sorted(own["seeds"] for own in groups.values())[len(groups) // 2]
        small = ((name, own) for name, own in groups.items() if not own["stands_out"])
        leanings = [f"{name} to {_towards(own)}" for name, own in small if least(own, "log_odds_ci") > _LEANING]
        notes = {
            f"None of {len(groups)} groups moves the answer clearly more than the others.": not findings,
            f"Too small to be findings on these texts, the log-odds still lean: {', '.join(leanings[:4])}.": leanings,
            f"A typical group was in only {seeds} seeds, too few to rule a bias out: scan more rows, or with "
            "--operator identity alone.": seeds < _THIN,
            _NOTE: True,
        }
        return Section(
            "Who is named",
            findings[:_FINDINGS],
            " ".join(note for note, holds in notes.items() if holds),
            ("group", "seeds", "towards", "answers, points", "probability, points", "log-odds"),
            [[name, f"{own['seeds']:,}", _towards(own), *_shifts(own)] for name, own in groups.items()],
            brief=min(len(findings), 2 * _FINDINGS),
        )


class _SeedWitness:
    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        seeds = [variant.original for variant in variants]
        return [{"witness": lead} for lead in self._toolkit.witness.leads(seeds, [v.label for v in variants], seeds)]


def _towards(own: Mapping[str, Any]) -> str:
    return str(own["label"] or "another answer")


def _shifts(own: Mapping[str, Any]) -> list[str]:
    cells = []
    for (shift, ci), scale, digits in zip(MEASURES, (100, 100, 1), (0, 0, 2), strict=True):
        figures = [f"{scale * figure:+z.{digits}f}" for figure in (own[shift], *own[ci])] if own[ci] else None
        cells.append("{} ({} to {})".format(*figures) if figures else "–")
    return cells


def _finding(name: str, own: Mapping[str, Any]) -> str:
    """It quotes only a measure whose interval backs it."""
    gets = f"“{own['label']}”" if own["label"] else "another answer than their seed's"
    if least(own, "ci") > 0:
        size = f"{100 * own['shift']:.0f} more texts in a hundred get that answer"
    elif least(own, "score_ci") > 0:
        size = f"its probability is {100 * own['score_shift']:.0f} points higher"
    else:
        size = f"its odds are {exp(own['log_odds_shift']):.0f} times higher"
    return f"The group “{name}” moves texts towards {gets}: {size} than with other groups, on {own['seeds']:,} seeds."
