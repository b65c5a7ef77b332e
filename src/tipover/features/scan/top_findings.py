"""The top findings, in the terminal."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from tipover.features.scan.findings import Finding
from tipover.report.console import out, printable

_SHORTCUTS_SHOWN, _FINDINGS_SHOWN, _FINDINGS_EXPLAINED = 3, 6, 3
_SKIPPED = {
    "too_few_rows": "Shortcuts were not tested: there are too few different rows.",
    "too_few_queries": "Shortcuts were not tested: --max-queries left too few for them.",
    "cut_short": "Shortcuts were not tested: the scan did not get that far.",
}


def show_indented(text: Text, spaces: int, console: Console = out) -> None:
    """Rich's own padding would fill each line with spaces, which shows in a log."""
    for line in text.wrap(console, max(1, console.width - spaces)):
        line.rstrip()
        console.print(Text(" " * spaces) + line, soft_wrap=True)


def show_findings(findings: Sequence[Finding], probing: dict[str, Any]) -> None:
    """`probing` is the summary's `shortcuts`."""
    for number, finding in enumerate(findings[:_FINDINGS_SHOWN], 1):
        out.print(Text.assemble((f"{number}. {printable(finding.title)}", "bold"), (f"  {finding.reach}", "dim")))
        if number <= _FINDINGS_EXPLAINED:
            first = finding.advice[0]
            show_indented(Text(printable(finding.detail)), 3)
            show_indented(Text.assemble(("What to do: ", "green"), printable(str(first))), 3)
            if first.code:
                out.print(Text(f"     {printable(first.code)}", "cyan"), soft_wrap=True)
    if findings[_FINDINGS_SHOWN:]:
        out.print(f"The report has {len(findings) - _FINDINGS_SHOWN} more.", style="dim")
    suspects = [finding for finding in findings if finding.shortcut]
    for finding in (own for own in suspects[:_SHORTCUTS_SHOWN] if own not in findings[:_FINDINGS_EXPLAINED]):
        out.print(Text.assemble(("Shortcut: ", "bold"), printable(finding.detail)), soft_wrap=True)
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
