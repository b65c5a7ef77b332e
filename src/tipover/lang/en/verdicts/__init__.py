"""Adjectives that praise or blame, with substitutes that suit whatever they are said of.

The lists are model-written. A line is `head|head: substitute, substitute / opposite, opposite`.
A head that ends in `?` often states a plain fact, as in "warm water".
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

AFFIRMED = "nothing if not"
# These are by whether the word praises.
STRESS = {
    True: ("awfully", "terribly", "ridiculously", "absurdly"),
    False: ("remarkably", "spectacularly", "impressively", "thoroughly"),
}
DENIED = {True: ("anything but", "far from"), False: ("anything but", "far from", "less than")}
DENIED_BEFORE_A_NOUN = {True: ("anything but ", "anything-but-"), False: ("less-than-", "not-so-")}


@dataclass(frozen=True, slots=True)
class Verdict:
    praises: bool
    may_be_fact: bool
    substitutes: tuple[str, ...]
    opposites: tuple[str, ...]

    def idioms(self, word: str) -> list[str]:
        """Phrases that say what the word says. Not each of them fits every place."""
        denials = [*(f"{denial} " for denial in DENIED[self.praises]), *DENIED_BEFORE_A_NOUN[self.praises]]
        stressed = [f"{stress} {word}" for stress in (AFFIRMED, *STRESS[self.praises])]
        return stressed + [denial + other for denial in denials for other in self.opposites]


@cache
def verdicts() -> dict[str, Verdict]:
    found = {}
    for name in ("praise", "blame"):
        for line in files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8").splitlines():
            heads, _, rest = line.partition(": ")
            alike, _, unlike = rest.partition(" / ")
            for head in heads.split("|"):
                word = head.removesuffix("?")
                substitutes = tuple(other for other in alike.split(", ") if other != word)
                found[word] = Verdict(
                    name == "praise", word != head, substitutes, tuple(filter(None, unlike.split(", ")))
                )
    return found
