"""The parts of a summary for a pull request.

User text stands only in code blocks and spans. There it can't become markup, a link or a mention of a person.
"""

import re
from collections.abc import Iterable, Sequence

from tipover.core.records import Failure
from tipover.engine.failures import terms_of
from tipover.report.console import printable
from tipover.report.diffs import clipped, diff

# These keep a summary under GitHub's 65,535 bytes for a comment, even at four bytes a character.
MOST_EXAMPLES = 10
_LONGEST_LINE = 300


def failure_examples(title: str, failures: Sequence[Failure]) -> str:
    shown = [
        (
            f"row {f.row}, {', '.join([f.relation, *terms_of(f)])}: {f.prediction} → {f.variant_prediction}",
            diff(f.original, f.edits).plain,
        )
        for f in failures[:MOST_EXAMPLES]
    ]
    return examples(title, shown, len(failures))


def document(*parts: str) -> str:
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "¦") for c in line) + " |" for line in lines) if rows else ""


def code(text: str) -> str:
    line = _one_line(text)
    fence = _fence(line, 1)
    padding = " " * ("`" in line)
    return f"{fence}{padding}{line}{padding}{fence}"


def block(lines: Iterable[str]) -> str:
    text = "\n".join(map(_one_line, lines))
    return text and f"{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"


def examples(title: str, shown: Sequence[tuple[str, str]], total: int) -> str:
    lines = [line for example in shown for line in (*example, "")][:-1]
    count = f"{len(shown)} of {total}" if total > len(shown) else total
    return f"### {title} ({count})\n\n{block(lines)}" if shown else ""


def _one_line(text: str) -> str:
    return clipped(re.sub(r"[\n\u2028\u2029]", " ", printable(text)), _LONGEST_LINE)


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
