"""The top findings, in the terminal."""

from collections.abc import Sequence
from typing import Any

from rich.text import Text

from tipover.features.scan.findings import Finding
from tipover.report.console import out, printable

_SHORTCUTS_SHOWN, _FINDINGS_SHOWN = 3, 5
_SKIPPED = {
    "too_few_rows": "Shortcuts were not tested: there are too few different rows.",
    "too_few_queries": "Shortcuts were not tested: --max-queries left too few for them.",
    "cut_short": "Shortcuts were not tested: the scan did not get that far.",
}


def show_findings(findings: Sequence[Finding], probing: dict[str, Any]) -> None:
    """`probing` is the summary's `shortcuts`."""
    suspects = [finding.shortcut for finding in findings if finding.kind == "shortcut" and finding.shortcut]
    lines = [("Shortcut: ", shortcut.sentence) for shortcut in suspects[:_SHORTCUTS_SHOWN]]
    lines += [
        ("Finding: ", f"{finding.title} in {finding.seeds} seed{'s' * (finding.seeds != 1)}.")
        for finding in findings
        if finding.kind != "shortcut"
    ]
    for kind, sentence in lines[:_FINDINGS_SHOWN]:
        out.print(Text.assemble((kind, "bold"), printable(sentence)), soft_wrap=True)
    if len(suspects) > _SHORTCUTS_SHOWN:
        out.print(f"shortcuts.json has {len(suspects) - _SHORTCUTS_SHOWN} more.")
    if probing["tested"] and not suspects:
        out.print(f"No suspect shortcut was confirmed. Cues tested: {probing['tested']}.")
    if unclear := [f"“{each['cue']}” for “{each['label']}”" for each in probing["unclear"]]:
        named = ", ".join(unclear[:_SHORTCUTS_SHOWN]) + ", and more in shortcuts.json" * (
            len(unclear) > _SHORTCUTS_SHOWN
        )
        line = f"The model leans on {named}. tipover can't tell whether that is a shortcut or fair evidence."
        out.print(Text.assemble(("Unclear: ", "bold"), printable(line)), soft_wrap=True)
    if probing["skipped"] in _SKIPPED:
        out.print(_SKIPPED[probing["skipped"]], soft_wrap=True)
    out.print()
