"""The benchmark's results as Markdown tables, with 95% intervals."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import audit
from outcomes import Outcome, Pair, read_outcomes
from tasks import TASKS

from tipover.core.intervals import ratio, share

NAMES = {"default": "tipover", "paper": "`--preset paper`", "deepwordbug": "DeepWordBug", "pwws": "PWWS"}
SITES = ("guided", "random")


def render(data: Path, work: Path) -> str:
    verdicts = audit.read_verdicts()
    tools, relations, sites, writers = [], [], [], []
    for task in TASKS.values():
        for tool, outcome in read_outcomes(task, work).items():
            failing = _cell(share(len({pair.row for pair in outcome.pairs}), outcome.seeds))
            cost = (f"{outcome.queries / outcome.seeds:.0f}", f"{outcome.cpu_seconds / outcome.seeds:.2f}")
            if tool not in (*NAMES, *SITES):
                writers.append(
                    (task.name, tool, outcome.seeds, failing, *_audited(audit.sampled(tool, outcome), verdicts), *cost)
                )
                continue
            if tool in SITES:
                sites.append((tool, outcome.seeds, failing, *cost))
                continue
            tools.append(
                (
                    task.name,
                    NAMES[tool],
                    outcome.seeds,
                    failing,
                    *_audited(audit.sampled(tool, outcome), verdicts),
                    *cost,
                )
            )
            if tool == "default":
                relations += _relations(task.name, outcome, verdicts)
    costs = ("Queries a seed", "CPU s a seed")
    return "\n\n".join(
        (
            table(("Task", "Tool", "Seeds", "Seeds with a failure", "Audited", "Valid", *costs), tools),
            table(
                ("Task", "Relation", "Seeds with a failure", "Audited", "Valid", "Seeds with a valid one"), relations
            ),
            table(("Task", "Paraphrase", "Seeds", "Seeds with a failure", "Audited", "Valid", *costs), writers),
            table(("Sites", "Seeds", "Seeds with a failure", *costs), sites),
            _agreement(data, verdicts),
            _gate(json.loads((work / "gate.json").read_text(encoding="utf-8"))),
        )
    )


def _relations(task: str, outcome: Outcome, verdicts: dict[str, list[bool]]) -> list[tuple[object, ...]]:
    rows = []
    for relation in ("all", *(name for name, _ in Counter(pair.relation for pair in outcome.pairs).most_common())):
        pairs = [pair for pair in outcome.pairs if relation in ("all", pair.relation)]
        failing = share(len({pair.row for pair in pairs}), outcome.seeds)
        believed = share(len({pair.row for pair in pairs if verdicts.get(pair.id, [False])[0]}), outcome.seeds)
        rows.append((task, relation, _cell(failing), *_audited(pairs, verdicts), _cell(believed)))
    return rows


def _audited(pairs: list[Pair], verdicts: dict[str, list[bool]]) -> tuple[int, str]:
    """The interval counts each seed once: the failures of one seed tend to stand or fall together."""
    judged = [pair for pair in pairs if pair.id in verdicts]
    valid, seen = Counter(pair.row for pair in judged if verdicts[pair.id][0]), Counter(pair.row for pair in judged)
    kinds = Counter((valid[row], count) for row, count in seen.items())
    return len(judged), _cell(ratio([(*kind, seeds) for kind, seeds in kinds.items()]))


def _agreement(data: Path, verdicts: dict[str, list[bool]]) -> str:
    rows = []
    for title, way in (("valid", True), ("invalid", False)):
        pairs = [pair for pair, valid in audit.controls(data).items() if valid == way]
        answers = [answer for pair in pairs for answer in verdicts.get(pair.id, [])]
        rows.append((f"{len(pairs)} that people found {title}", f"{sum(answers)} of {len(answers)}"))
    return table(("Control pairs", "Readings that found them valid"), rows)


def _gate(scores: dict[str, Any]) -> str:
    rows = [
        ("Default", *map(_cell, scores["default"].values()), _cell(scores["label_flips_passed"], 1)),
        ("Default, limits cross-validated", *(f"{rate:.0%}" for rate in scores["cross_validated"].values()), "-"),
        ("The study's, as published", *map(_cell, scores["paper_as_published"].values()), "-"),
    ]
    return table(("Gate", "Precision", "Recall", "Label flips passed"), rows)


def _cell(rate: dict[str, Any], digits: int = 0) -> str:
    if rate["rate"] is None:
        return "-"
    return f"{rate['rate']:.{digits}%} ({100 * rate['ci'][0]:.{digits}f}–{100 * rate['ci'][1]:.{digits}f})"


def table(titles: tuple[str, ...], rows: list[Any]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (titles, ["---"] * len(titles), *rows))
