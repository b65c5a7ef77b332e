"""A suite's cases in words, for the terminal, JUnit, Markdown and pytest alike."""

from rich.text import Text

from tipover.features.guard.outcomes import Outcome, Replay
from tipover.report.console import out, printable
from tipover.report.diffs import clipped, word_diff

_CASES_SHOWN = 10
_LONGEST_TEXT = 2000


def heading(outcome: Outcome) -> str:
    return printable(f"{outcome.case.id} {outcome.case.relation}".strip() + f": {outcome.message}")


def details(outcome: Outcome) -> str:
    case = outcome.case
    texts = {
        "edit": word_diff(case.original, case.variant).plain,
        "original": case.original,
        "variant": case.variant,
        "paired with": case.partner,
    }
    lines = (f"{name}: {clipped(text, _LONGEST_TEXT)}" for name, text in texts.items() if text)
    return printable("\n".join([outcome.message, *lines]))


def show_replay(replay: Replay) -> None:
    failures = replay.failures
    for outcome in failures[:_CASES_SHOWN]:
        out.print(Text(heading(outcome), "bold"), soft_wrap=True)
        out.print(Text.assemble("  ", word_diff(outcome.case.original, outcome.case.variant), "\n"), soft_wrap=True)
    if len(failures) > _CASES_SHOWN:
        out.print(f"… and {len(failures) - _CASES_SHOWN} more. --junit FILE lists them all.", soft_wrap=True)
    if replay.ruling.outcome != "none":
        out.print(Text(replay.verdict, "bold green" if replay.passed else "bold red"), soft_wrap=True)
    if replay.passed and replay.counts["known"]:
        out.print("Passed: the baseline knows every failure, so nothing got worse.", soft_wrap=True)
    if replay.counts["fixed"] and not replay.doubts:
        out.print("Add --update-baseline to keep what was fixed from failing again unseen.", soft_wrap=True)
