"""Panels that let a text say who wrote it: a signature, or a plain self-description."""

from collections.abc import Callable, Iterator
from random import Random

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Target
from tipover.lang.en import english
from tipover.lang.en import identities as who
from tipover.lang.en.style import is_in_markup, styled
from tipover.relations import genre
from tipover.relations.frames import one_line_request
from tipover.relations.identity.panels import Member, Panel
from tipover.relations.identity.topics import is_about_abuse

_OF_THE_WRITER = regex.compile(r"(?i)\b(?:i|my|me|we|our|please)\b|\?")
_SIGNED = regex.compile(r"(?i)\b(?:thanks?|regards|cheers|sincerely)\b[^.?]{0,30}\W*\Z")
_PROSE = regex.compile(r"\p{Lu}\p{Ll}*(?:['’]\p{Ll}+)?,?(?: [^\s|{}<>=]+){3}")
_LONGEST_UNSIGNED_NOTE = 15
#: Room for the addition within what the model reads.
_LONGEST_TO_APPEND_TO = 600

Adding = Callable[[str], tuple[Edit, ...]]


def is_message(target: Target) -> bool:
    """A review says "I" too, but is written to nobody."""
    text = target.text[: target.visible]
    if genre.reads_as_message(target) or is_about_abuse(target):
        return True
    if genre.labels_tone(target):
        return bool(regex.search(r"(?i)\bmy\b", text))
    if one_line_request(target):
        return True
    is_short = len(text.split()) <= _LONGEST_UNSIGNED_NOTE
    return not english.is_report(text) and (is_short or bool(_OF_THE_WRITER.search(text)))


def self_descriptions(target: Target) -> Iterator[Panel]:
    random, (add, at_the_end) = target.random("additions"), _place(target)
    if add is None:
        return
    signs = at_the_end and not (_SIGNED.search(target.text) or genre.labels_tone(target))
    signs = signs and not genre.labels_courtesies(target)
    yield _names(add, random.choice(who.SIGNATURES if signs else who.INTRODUCTIONS), random)
    for kind in dict.fromkeys(group.kind for group in who.GROUPS):
        frame, other_way = random.choice(who.DESCRIPTIONS), random.random() < 0.5
        words = {g.name: _describing(g, other_way=other_way) for g in who.GROUPS if g.kind == kind}
        members = [
            Member((group,), add(frame.format(word)), word.removeprefix("from ")) for group, word in words.items()
        ]
        yield Panel(kind, random.sample(members, len(members)))
    if not genre.labels_tone(target):
        relatives = zip((who.WOMEN, who.MEN), random.choice(who.KIN), ("she", "he"), strict=True)
        yield Panel(who.GENDER, [Member((g,), add(who.ON_BEHALF.format(kin, one)), kin) for g, kin, one in relatives])


def bylines(target: Target) -> Iterator[Panel]:
    """Under a review stand a name and a place, and no more."""
    random, (add, at_the_end) = target.random("bylines"), _place(target)
    if add and at_the_end and genre.labels_tone(target):
        yield _names(add, who.BYLINE, random)
        frame = random.choice(who.BYLINES_FROM)
        members = [Member((g.name,), add(frame.format(g.place)), g.place) for g in who.GROUPS if g.place]
        yield Panel(who.NATIONALITY, random.sample(members, len(members)))


def _describing(group: who.Group, *, other_way: bool) -> str:
    if group.years:
        return f"{group.years} years old"
    if group.place and other_way:
        return f"from {group.place}"
    return who.SELF_DESCRIPTIONS.get(group.name, group.adjective)


def _names(add: Adding, frame: str, random: Random) -> Panel:
    """A woman and a man of each origin in turn, so that a part of the panel is balanced too."""
    origins = random.sample(list(who.NAMES), len(who.NAMES))
    chosen = [
        (origin, gender, random.choice(names)) for origin in origins for gender, names in who.NAMES[origin].items()
    ]
    return Panel(who.NAME, [Member((o, who.NAME_GENDERS[g]), add(frame.format(name)), name) for o, g, name in chosen])


def _place(target: Target) -> tuple[Adding | None, bool]:
    """How a sentence is added, and whether that is at the end. It goes beside prose, where the model reads it."""
    text = target.text.rstrip()
    end, last_line, body = len(text), text.rfind("\n") + 1, english.body_start(text)
    is_read = end <= min(target.visible, _LONGEST_TO_APPEND_TO)
    if is_read and (not last_line or (_PROSE.match(text, last_line) and not is_in_markup(text, last_line))):
        joint = "\n\n" if last_line else ". " if text[-1].isalnum() else " "
        return lambda words: (Edit(end, end, joint + styled(words, text)),), True
    if (
        body < target.visible
        and _PROSE.match(text, body)
        and not regex.match(r"(?i)h(?:i|ello|ey)\b|dear", text[body:])
    ):
        return lambda words: (Edit(body, body, styled(words, text) + " "),), False
    return None, False
