"""The rounds of a repair, for the terminal."""

from collections.abc import Sequence

from rich.table import Table

from tipover.features.repair.rounds import Round
from tipover.report.console import out, printable


def show_rounds(rounds: Sequence[Round], kept: int) -> None:
    titles = ("round", "extra rows", "steps", "accuracy", "wrong or broken", "fixed", "new", "")
    table = Table(*titles, box=None, pad_edge=False)
    for each in rounds:
        table.add_row(
            str(each.number or "source"),
            f"{sum(each.extra_rows.values()):,}",
            f"{each.steps:,}",
            f"{each.right / each.rows:.1%} of {each.rows}",
            f"{each.failing / each.searched:.1%} of {each.searched}",
            *(str(count) if each.number else "" for count in (each.fixed, each.introduced)),
            "kept" if each.number == kept > 0 else "",
        )
    out.print(table)
    for cue in rounds[0].shortcuts:
        effects = " → ".join(f"{each.shortcuts[cue]:.0%}" for each in rounds)
        out.print(printable(f"Answers moved by the shortcut {cue}: {effects}"), soft_wrap=True)
