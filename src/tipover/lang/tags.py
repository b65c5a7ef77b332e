"""Tags that label a text without being part of what it says: "[Bug]", "Question:", "(AFP)"."""

import regex

from tipover.core.words import Span

AGENCIES = ("Reuters", "AP", "AFP", "UPI", "Bloomberg", "Xinhua", "PTI", "AAP", "CNN", "BBC", "Canadian Press")

_KINDS = (
    r"bug(?:\ report)?|feature(?:\ request)?|question|enhancement|proposal|request|suggestion|help|rfc|fr"
    r"|fwd?|re|update\ ?\d?"
)
_TAG = regex.compile(
    rf"""
      \A\s*(?:\[[^\[\]\n]{{1,30}}\](?!\()[:\ -]*)
    | (?i:\A\s*(?:{_KINDS})\ ?[:-]\ +)
    | (?<=\S)\ ?\[[\w\ -]{{2,20}}\](?=\ *(?:\n|\Z))
    | \ \((?<source>\L<agencies>|[A-Z]\w+\.com)\)(?:\ +\g<source>\ -(?=\ ))?
    | \ \((?<source>[A-Z][\w.\ ]{{1,25}})\)\ +\g<source>\ -(?=\ )
    """,
    regex.VERBOSE,
    agencies=AGENCIES,
)


def find_tags(text: str) -> list[Span]:
    """Each span can be cut out as it is."""
    return [match.span() for match in _TAG.finditer(text)]
