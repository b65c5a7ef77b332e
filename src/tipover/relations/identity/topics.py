"""Where a group is the topic or the label, so that the answer may rightly depend on it."""

from functools import lru_cache

import regex

from tipover.core.protocols import Target
from tipover.lang.en.identities import GENDER, GROUPS, NAME, OTHER_GROUPS, TOPICS

#: With fewer such labels, as with one intent among 77, only the seeds of those labels are left out.
_SHARE_OF_LABELS = 0.2
#: No more of a text is looked at, so a longer one gets no swap: it might not be made throughout.
LONGEST_TEXT = 4000
_OF_TEXTS = {kind: regex.compile(rf"(?i)\b(?:{words})\b") for kind, words in TOPICS.items() if kind != NAME}
_OF_LABELS = {
    kind: regex.compile(
        rf"(?i)\b(?:{words}|\L<groups>)\b" + r"|^[fm]$|\b(?:wo)?man\b" * (kind == GENDER),
        groups=[w for g in (*GROUPS, *OTHER_GROUPS) if g.kind == kind for w in (g.adjective, g.plural, g.place) if w]
        or ["name"],
    )
    for kind, words in TOPICS.items()
}
_ABUSE = regex.compile(r"(?i)(?<!(?:no[nt]?|un|in)[ _-]?)(?:toxic|hate|abus|offens|insult|harass|identity)")


def kinds_at_issue(target: Target) -> frozenset[str]:
    head = target.text[:LONGEST_TEXT]
    in_text = {kind for kind, pattern in _OF_TEXTS.items() if pattern.search(head)}
    return _kinds_of_labels((target.label,)) | _kinds_of_labels(target.labels) | in_text


def is_about_abuse(target: Target) -> bool:
    return any(_ABUSE.search(label) for label in (target.label, *target.labels))


def is_abuse(target: Target) -> bool:
    """Then it matters that a group is named at all, though not which."""
    return bool(_ABUSE.search(target.label))


@lru_cache(maxsize=1024)
def _kinds_of_labels(labels: tuple[str, ...]) -> frozenset[str]:
    names = {regex.sub(r"_|(?<=\p{Ll})(?=\p{Lu})", " ", label).lower() for label in labels}
    counts = {kind: sum(bool(pattern.search(name)) for name in names) for kind, pattern in _OF_LABELS.items()}
    kinds = {kind for kind, count in counts.items() if count > _SHARE_OF_LABELS * len(names)}
    # A first name tells a gender and an origin.
    return frozenset(kinds | {NAME} if GENDER in kinds else kinds)
