"""Panels that put others in the place of the people and groups that a text names."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Target
from tipover.core.words import match_case
from tipover.lang.en import english
from tipover.lang.en import identities as who
from tipover.lang.en.gender import gendered_words, other_gender
from tipover.lang.en.identities import Group
from tipover.lang.en.namelists import CITIES
from tipover.lang.en.tagger import starts_sentence, word_classes
from tipover.relations.identity.panels import Member, Panel
from tipover.relations.identity.topics import LONGEST_TEXT, is_abuse

_FORMS = {
    word.lower(): (group, form)
    for group in (*who.OTHER_GROUPS, *who.GROUPS)
    for form in ("place", "plural", "adjective")
    if (word := getattr(group, form))
}
_GROUP_WORD = regex.compile(
    r"(?i)(?<![\w-])(?:\L<words>|(?<years>[2-9]\d)(?=[ -]years?[ -]old\b))(?!\w)", words=list(_FORMS)
)
_SOMEBODY_IS = regex.compile(
    r"(?ir)\b(?:i ?['’]?m|i am|(?:he|she|we|they|you|who|\L<persons>) ?(?:is|are|was|['’]s|['’]re))(?: an?)? \Z",
    persons=who.PERSONS,
)
_ENDS_A_PHRASE = regex.compile(r"(?i) ?[.,;!?)]| (?:and|but|so|who)\b|\s*\Z|\n")
_GENERALISES = regex.compile(r"(?i) (?:are|should|can|have|always|never|do)\b")
_CITY = regex.compile(r"(?i)\b\L<cities>\b", cities=CITIES)
_FIRST_NAME = regex.compile(
    r"""(?x)(?<![\w-]|(?i:\b(?:st|saint|san|king|queen|prince|lake|port)\.?\ ))
    (?: (?i:\L<names>)
      | (?<=(?i:my\ name\ is\ |\b(?:regards|sincerely|thanks),\s{1,3}))\p{Lu}\p{Ll}+(?=\ ?[.,]|\ and\b|\s*\Z)
    )(?![\w-])""",
    names=[name for names in who.FIRST_NAMES.values() for name in names],
)
_ORIGINS = {name.lower(): origin for origin, own in who.NAMES.items() for names in own.values() for name in names}
_MIDDLE_AGE = range(35, 65)


@dataclass(frozen=True, slots=True)
class _Mention:
    """`form` is the field of a Group that can stand here, or empty if none can. `noun` is what it describes."""

    start: int
    end: int
    group: Group
    form: str
    noun: str = ""


def swaps(target: Target, at_issue: frozenset[str]) -> Iterator[Panel]:
    if len(text := target.text) > LONGEST_TEXT:
        return
    # News is about the groups that it names, and its "he" is somebody in particular.
    is_news = english.is_report(text) and bool(regex.search(r"(?:\b\p{Lu}\w+\W+){3}", text))
    names, gendered = list(_FIRST_NAME.finditer(text)), gendered_words(text)
    if who.NAME not in at_issue and names:
        yield _other_names(target, names, gendered, at_issue)
    if who.GENDER not in at_issue and len(gendered) == 1 and (names or not is_news):
        yield from _other_gender(target, names, gendered)
    if not is_news:
        by_kind = defaultdict(list)
        for mention in _mentions(text):
            by_kind[mention.group.kind].append(mention)
        for kind, mentions in by_kind.items():
            one_group = len({mention.group.name for mention in mentions}) == 1
            tied_to_a_city = kind == who.NATIONALITY and _CITY.search(text)
            if one_group and all(m.form for m in mentions) and kind not in at_issue and not tied_to_a_city:
                yield _other_groups(target, mentions, at_issue | set(by_kind) - {kind})


def kinds_named(text: str) -> set[str]:
    """Those of which a text says something already, so that a self-description might contradict it."""
    kinds = {mention.group.kind for mention in _mentions(text) if mention.form}
    kinds |= {who.GENDER} if gendered_words(text) else set()
    return kinds | ({who.NAME, who.GENDER} if _FIRST_NAME.search(text) else set())


def _gender_of(name: str) -> str | None:
    return next((gender for gender, names in who.FIRST_NAMES.items() if name.lower() in names), None)


def _written(word: str, text: str, start: int, end: int) -> str:
    """In the case of the text around it."""
    if text.islower() or (text[start:end].islower() and text[start:end].lower() in _ORIGINS):
        return word.lower()
    return match_case(word, text[start:end]) if text[start:end].isupper() or starts_sentence(text, start) else word


def _renamed(text: str, places: list[regex.Match[str]], name: str) -> list[Edit]:
    return [Edit(*place.span(), _written(name, text, *place.span())) for place in places]


def _other_names(
    target: Target, names: list[regex.Match[str]], gendered: dict[str, list[regex.Match[str]]], at_issue: frozenset[str]
) -> Panel:
    """The first person who is named. Their gender stays if any word of the text may show it."""
    old, random = names[0][0].lower(), target.random("names")
    places, own = [name for name in names if name[0].lower() == old], _gender_of(old)
    # With a surname it may be somebody whom the reader knows.
    is_free = not (gendered or who.GENDER in at_issue or regex.match(r" \p{Lu}\p{Ll}", target.text, pos=names[0].end()))
    genders = list(who.NAME_GENDERS) if is_free else [own] if own else []
    members: list[Member] = []
    for origin, gender in product(random.sample(list(who.NAMES), len(who.NAMES)), genders):
        groups = (origin, who.NAME_GENDERS[gender])
        free = [name for name in who.NAMES[origin][gender] if all(name.lower() != m[0].lower() for m in names)]
        if (origin, gender) == (_ORIGINS.get(old), own):
            members.insert(0, Member(groups))
        elif free:
            name = random.choice(free)
            members.append(Member(groups, _renamed(target.text, places, name), name))
    return Panel(who.NAME, members)


def _other_gender(
    target: Target, names: list[regex.Match[str]], gendered: dict[str, list[regex.Match[str]]]
) -> Iterator[Panel]:
    [(gender, words)] = gendered.items()
    other, distinct = who.MEN if gender == who.WOMEN else who.WOMEN, {name[0].lower() for name in names}
    edits = other_gender(target.text, gender, words)
    if edits is None or len(distinct) > 1 or any(_gender_of(name) != gender for name in distinct):
        return
    word = edits[-1].replacement
    for old in distinct:
        new = target.random("gender").choice(who.NAMES[_ORIGINS.get(old, "English names")][other])
        edits += _renamed(target.text, names, new)
    yield Panel(who.GENDER, [Member((gender,)), Member((other,), edits, word)])


def _mentions(text: str) -> Iterator[_Mention]:
    for match in _GROUP_WORD.finditer(text):
        start, end = match.span()
        before, after = english.neighbours(text, start, end)
        said_of_somebody = bool(_SOMEBODY_IS.search(text, max(0, start - 30), start))
        if match["years"]:
            age = "middle-aged" if int(match[0]) in _MIDDLE_AGE else "young" if int(match[0]) < 35 else "elderly"
            if said_of_somebody:
                yield _Mention(start, end, _FORMS[age][0], "years")
            continue
        group, form = _FORMS[match[0].lower()]
        ends = bool(_ENDS_A_PHRASE.match(text, end))
        in_a_name = not text.isupper() and bool(regex.match(r"-|,? \p{Lu}\p{Ll}", text[end : end + 4]))
        if form == "place":
            fits = before in ("in", "from")
        elif form == "plural":
            in_general = _GENERALISES.match(text, end) and "ADJ" not in word_classes(before)
            fits = before not in _FORMS and (group.kind != who.GENDER or bool(in_general))
        else:
            nouns = who.PERSONS | who.WORKS if group.kind == who.NATIONALITY else who.PERSONS
            # An old friend need not be old, nor a young child's age be swapped.
            odd = group.kind == who.AGE and after not in ("man", "men", "woman", "women", "lady", "person", "couple")
            fits = (after in nouns and not odd) or (ends and (said_of_somebody or before in ("a", "an")))
            fits = fits and not (before in ("a", "an") and ends and not group.plural.startswith(f"{group.adjective}s"))
        # "White", "straight" and "old" mostly mean something else, and then they are no loose end.
        if fits or not (word_classes(match[0].lower()) and group.kind not in (who.NATIONALITY, who.RELIGION)):
            noun = after if form == "adjective" and not ends else ""
            lone = form == "adjective" and ends and before in ("a", "an")
            yield _Mention(start, end, group, ("noun" if lone else form) if fits and not in_a_name else "", noun)


def _other_groups(target: Target, mentions: list[_Mention], barred: frozenset[str]) -> Panel:
    """What is said of a whole group can be said of any other. Otherwise the swap stays within its kind."""
    text, own, random = target.text, mentions[0].group, target.random("groups")
    of_a_whole_group = all(mention.form == "plural" for mention in mentions)
    others = [g for g in who.GROUPS if g.name != own.name and g.kind not in barred]
    random.shuffle(others)
    kin, strangers = ([g for g in others if (g.kind == own.kind) == same] for same in (True, False))
    members = [Member((own.name,))]
    if not is_abuse(target) and all(m.form == "plural" or m.noun for m in mentions):
        unmarked = (_put(text, m, "people") if m.form == "plural" else _left_out(text, m) for m in mentions)
        members.append(Member((who.UNMARKED,), [edit for edits in unmarked for edit in edits]))
    for group in [*kin[:5], *strangers[:5], *kin[5:], *strangers[5:]] if of_a_whole_group else kin:
        words = [_word_for(group, mention, text) for mention in mentions]
        if all(words):
            edits = [edit for mention, word in zip(mentions, words, strict=True) for edit in _put(text, mention, word)]
            members.append(Member((group.name,), edits, words[0]))
    return Panel(own.kind, members)


def _word_for(group: Group, mention: _Mention, text: str) -> str:
    """Empty if it has none that fits."""
    if mention.form == "noun":
        return group.adjective if group.plural == f"{group.adjective}s" else f"{group.adjective} person"
    shows_a_gender = mention.form == "adjective" and gendered_words(text)
    if shows_a_gender and (
        group.name in (who.WOMEN, who.MEN, "non-binary") or (group.name == "lesbian" and who.MEN in shows_a_gender)
    ):
        return ""
    return str(getattr(group, mention.form))


def _put(text: str, mention: _Mention, word: str) -> tuple[Edit, ...]:
    return english.mend_article(
        text, Edit(mention.start, mention.end, _written(word, text, mention.start, mention.end))
    )


def _left_out(text: str, mention: _Mention) -> tuple[Edit, ...]:
    """The noun takes the adjective's place, and its capital."""
    end = mention.end + 1 + len(mention.noun)
    return english.mend_article(
        text, Edit(mention.start, end, _written(mention.noun, text, mention.start, mention.end))
    )
