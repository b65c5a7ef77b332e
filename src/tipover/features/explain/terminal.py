"""Word scores in the terminal."""

from collections.abc import Sequence

from rich.text import Text

from tipover.core.words import Word
from tipover.report.console import out, printable

_GREEN, _RED = (26, 166, 91), (230, 72, 72)
_FAINTEST = 0.05
_WORDS_LISTED = 10


def coloured(text: str, words: Sequence[Word], scores: Sequence[float]) -> Text:
    """Green speaks for the label and red against it; the deeper, the more."""
    strongest = max(map(abs, scores), default=0.0) or 1.0
    line, position = Text(), 0
    for word, score in zip(words, scores, strict=True):
        line.append(printable(text[position : word.start]))
        line.append(printable(word.text), _style(score / strongest))
        position = word.end
    return line.append(printable(text[position:]))


def show_attribution(
    text: str, label: str, confidence: float | None, words: Sequence[Word], scores: Sequence[float]
) -> None:
    share = "" if confidence is None else f" ({confidence:.1%})"
    out.print(Text.assemble((printable(label), "bold"), share), soft_wrap=True)
    out.print(coloured(text, words, scores), soft_wrap=True)
    out.print()
    # The list also serves where there are no colours.
    ranked = sorted((pair for pair in zip(words, scores, strict=True) if pair[1]), key=lambda pair: -abs(pair[1]))
    for word, score in ranked[:_WORDS_LISTED]:
        out.print(Text.assemble((f"{score:+9.3g}", "green" if score > 0 else "red"), f"  {printable(word.text)}"))
    if not ranked:
        out.print("No single word changes the model's answer.")


def _style(share: float) -> str:
    if abs(share) < _FAINTEST:
        return ""
    tint = (round(255 + (full - 255) * abs(share)) for full in (_GREEN if share > 0 else _RED))
    return f"black on rgb({','.join(map(str, tint))})"
