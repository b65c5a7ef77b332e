"""Telling a suspect cue from honest evidence, with the reason. Its effect on the model plays no part.

A verdict rests on what is known of a cue. One that no rule or helper knows is unclear.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import regex

from tipover.core.language import Language
from tipover.core.words import has_words, spaced_out, split_words
from tipover.engine.results import Case
from tipover.features.shortcuts.cues import find_cue
from tipover.features.shortcuts.helpers import Helpers
from tipover.features.shortcuts.propose import Candidate, Sighting
from tipover.features.shortcuts.records import Cue, Verdict
from tipover.features.shortcuts.relatedness import relatedness
from tipover.lang.en.english import FILLERS, neighbours
from tipover.lang.en.groups import PEOPLE, TYPICAL_GROUPS, may_name_a_group, names_a_group
from tipover.lang.en.opinions import SENTIMENT
from tipover.lang.en.tagger import is_function_word, starts_sentence, word_classes
from tipover.lang.en.thesaurus import leanings
from tipover.lang.registry import language_pack

_ENTITIES = {"PER": "a person", "ORG": "an organisation", "LOC": "a place"}
_SIGHTINGS_READ = 3
_NEARLY_ALWAYS = 0.9
#: A word is evidence if it points to its label more than this share of ordinary words do.
_RELATED = 0.85
# Sentence encoders group words by topic, and so see less kinship between adjectives than there is.
_RELATED_ADJECTIVE = 0.5
#: A shorter phrase is boilerplate too if it keeps to one place, or is in this share of the rows.
_BOILERPLATE_WORDS, _WORDS_OF_A_FORMULA, _HABITUAL = 5, 3, 0.05
#: In characters.
_SHORT_REQUEST = 80
#: The cosine with a typical name of a group, above which a word may be one that the lists lack.
_LIKE_A_GROUP, _CLEAR_LEAD = 0.5, 0.1
_TYPICAL_INSULTS = ("idiot", "stupid", "bastard", "fuck", "crap", "disgusting", "loser", "kill", "hate", "ugly")
_VERDICTS_ON_A_TEXT = {"positive", "negative", "neutral", "spam", "ham", "toxic", "offensive"}
_MEANINGFUL_MARK = regex.compile(r"[?!？！؟$€£%]|[:;]-?[()DP]|\p{Extended_Pictographic}.*")
_ABUSE = regex.compile(r"(?i)toxic|(?<![a-z])hate|abus|offens|insult|harass|obscen|threat|unsafe|racis|sexis")
_LABEL_PARTS = regex.compile(r"[_/.-]|(?<=\p{Ll})(?=\p{Lu})")
_OPEN_A_QUESTION = {"is", "are", "was", "will", "do", "does", "did", "has", "have"}
# Grammatical words that do tell a question, a request or a denial.
_MEANINGFUL_GRAMMAR = regex.compile(
    r"no|not|nor|none|nothing|without|.*n['’]t|cannot|how|wh\w+|can|[cw]ould|should|please"
)


@dataclass(frozen=True, slots=True)
class Suspicion:
    """`cue` has the kind "name" if it turned out to be one."""

    cue: Cue
    verdict: Verdict
    reason: str


def judge_cues(
    candidates: Sequence[Candidate], cases: Sequence[Case], helpers: Helpers, language: str
) -> list[Suspicion]:
    """The first rule that applies decides. `language` is that of most rows."""
    languages = [_language(candidate, language) for candidate in candidates]
    entities = _entities(candidates, helpers, [own == language for own in languages])
    decided = [
        _by_form(candidate.cue)
        or _as_group(candidate)
        or _as_label(candidate)
        or _as_name(candidate, entity, capitals_tell=not any(map(_nouns_have_capitals, (own, language))))
        or _by_words(candidate, len(cases), language_pack(own))
        or _by_label(candidate.cue)
        or (None if helpers.embed and own in (language, *helpers.languages) else _unchecked(candidate.cue))
        for candidate, entity, own in zip(candidates, entities, languages, strict=True)
    ]
    rest: dict[int, Suspicion] = {}
    for code in dict.fromkeys(languages):
        left = {i: candidates[i].cue for i, own in enumerate(languages) if own == code and decided[i] is None}
        shares = relatedness(list(left.values()), cases, helpers.vectors, code)
        rest |= {i: _by_meaning(cue, share, helpers) for (i, cue), share in zip(left.items(), shares, strict=True)}
    return [suspicion or rest[i] for i, suspicion in enumerate(decided)]


def _nouns_have_capitals(code: str) -> bool:
    return language_pack(code).nouns_have_capitals


def _language(candidate: Candidate, usual: str) -> str:
    seen = Counter(one.case.language for one in candidate.sightings)
    return seen.most_common(1)[0][0] if seen else usual


def _words(text: str) -> list[str]:
    return [word.text.lower() for word in split_words(text)]


def _by_form(cue: Cue) -> Suspicion | None:
    if _MEANINGFUL_MARK.fullmatch(cue.text):
        return Suspicion(cue, "evidence", "This mark carries meaning of its own.")
    reason = {
        "tag": "It is a tag: it marks a text or its source, and is no part of what the text says.",
        "heading": "It is a heading or a line of a template, not the writer's own words.",
        "format": "It is formatting, which says nothing of the content.",
    }.get(cue.kind)
    return Suspicion(cue, "suspect", reason) if reason else None


def _as_group(candidate: Candidate) -> Suspicion | None:
    cue, words = candidate.cue, _words(candidate.cue.text)
    if not any(map(may_name_a_group, words)):
        return None
    following = (neighbours(one.case.seed.text, one.start, one.end)[1] for one in candidate.sightings)
    of_people = any(word in PEOPLE for word in words) or _mostly(word in PEOPLE for word in following)
    alone = all(may_name_a_group(word) or word in PEOPLE or is_function_word(word) for word in words)
    if alone and (any(map(names_a_group, words)) or of_people or _ABUSE.search(cue.label)):
        return Suspicion(cue, "suspect", "It names a group of people, and that alone should decide no label.")
    return Suspicion(cue, "unclear", f"It {'may name' if alone else 'may speak of'} a group of people.")


def _as_label(candidate: Candidate) -> Suspicion | None:
    """A text about the weather may well say "weather". One that is positive hardly says "positive"."""
    cue = candidate.cue
    if cue.text.casefold() == cue.label.casefold() and (
        cue.label.lower() in _VERDICTS_ON_A_TEXT or _mostly(map(_stands_apart, candidate.sightings))
    ):
        return Suspicion(cue, "suspect", "It is the label's own name, which may have leaked into the texts.")
    telling = [word for word in _words(cue.text) if not is_function_word(word)]
    return _by_label(cue) if all(_is_in_label(word, cue.label) for word in telling) else None


def _by_label(cue: Cue) -> Suspicion | None:
    shared = next((word for word in _words(cue.text) if _is_in_label(word, cue.label)), None)
    reason = f"“{shared}” is in the label's name, so it says what the text is about."
    return Suspicion(cue, "evidence", reason) if shared else None


def _is_in_label(word: str, label: str) -> bool:
    parts = {part for part in _words(_LABEL_PARTS.sub(" ", label)) if part.isalpha()} - FILLERS
    return bool({word, word.removesuffix("s"), f"{word}s"} & parts)


def _mostly(facts: Iterable[bool]) -> bool:
    counts = Counter(facts)
    return counts[True] > counts[False]


def _entities(candidates: Sequence[Candidate], helpers: Helpers, judged: Sequence[bool]) -> list[str | None]:
    """The type that the name finder gives a capitalised cue in most of a few rows."""
    asked = [
        candidate.sightings[:_SIGHTINGS_READ]
        if readable and candidate.cue.kind in ("word", "phrase") and _capitalised(candidate.cue)
        else []
        for candidate, readable in zip(candidates, judged, strict=True)
    ]
    found = iter(helpers.entity_types([(one.case.seed.text, (one.start, one.end)) for own in asked for one in own]))
    votes = [Counter(next(found) for _ in own) for own in asked]
    return [next((kind for kind, count in own.items() if count > own.total() / 2), None) for own in votes]


def _capitalised(cue: Cue) -> bool:
    words = split_words(cue.text)
    return not words[0].text.islower() and not words[-1].text.islower() and cue.text != cue.text.lower()


def _as_name(candidate: Candidate, entity: str | None, *, capitals_tell: bool) -> Suspicion | None:
    name = replace(candidate.cue, kind="name")
    if entity:
        whose = f"the name of {_ENTITIES[entity]}" if entity in _ENTITIES else "a name"
        return Suspicion(name, "suspect", f"The name finder takes it for {whose}.")
    if capitals_tell and _capitalised(name) and _written_as_a_name(candidate):
        return Suspicion(name, "suspect", "It is written like a name.")
    return None


def _written_as_a_name(candidate: Candidate) -> bool:
    """Nearly always in capitals, and not only where a sentence or a headline has them anyway."""
    if not any(map(str.isalpha, candidate.cue.text)) or all(map(is_function_word, candidate.words)):
        return False
    texts = [one.case.seed.text[: one.case.visible] for one in candidate.sightings]
    places = [(text, start, end) for text in texts for start, end in find_cue(text, candidate.cue)]
    capitals = [(text, start, end) for text, start, end in places if not text[start:end].islower()]
    in_prose = (
        not starts_sentence(text, start)
        and any(
            word.text.islower() and not is_function_word(word.text)
            for word in [*split_words(text[max(0, start - 40) : start])[-2:], *split_words(text[end : end + 40])[:2]]
        )
        for text, start, end in capitals
    )
    return len(capitals) >= _NEARLY_ALWAYS * len(places) and any(in_prose)


def _by_words(candidate: Candidate, rows: int, language: Language) -> Suspicion | None:
    cue, words, english = candidate.cue, _words(candidate.cue.text), language.code == "en"
    if not english and all(word in language.function_words or language.is_negation(word) for word in words):
        if any(map(language.is_negation, words)):
            return Suspicion(cue, "evidence", "It marks a denial.")
        return Suspicion(cue, "unclear", "It is grammar, which may or may not mark a question or a request.")
    if english and all(map(is_function_word, words)):
        if any(map(_MEANINGFUL_GRAMMAR.fullmatch, words)) or (cue.place == "start" and words[0] in _OPEN_A_QUESTION):
            return Suspicion(cue, "evidence", "It marks a question, a request or a denial.")
        return Suspicion(cue, "suspect", "It is only grammar, which texts of any label use.")
    if _is_boilerplate(candidate, rows):
        return Suspicion(cue, "suspect", "It recurs word for word, like boilerplate.")
    if all(any(map(str.isdigit, word)) for word in words):
        return Suspicion(cue, "suspect", "It is a number or a code.")
    if english and SENTIMENT.fullmatch(cue.label) and all(w in leanings() or is_function_word(w) for w in words):
        return Suspicion(cue, "evidence", "It praises or blames, and the labels are about that.")
    return None


def _is_boilerplate(candidate: Candidate, rows: int) -> bool:
    """It stands apart from the rest, or recurs in long texts. In a short request, a set phrase is the request."""
    cue, seen = candidate.cue, candidate.sightings
    if cue.place == "line":
        return True
    words = len(spaced_out(cue.text).split())
    if words < _WORDS_OF_A_FORMULA:
        return False
    if _mostly(map(_stands_apart, seen)):
        return True
    common = cue.place == "end" or len(seen) >= _HABITUAL * rows
    habitual = cue.place == "start" or (words > _WORDS_OF_A_FORMULA and common)
    return (habitual or words >= _BOILERPLATE_WORDS) and _mostly(one.case.visible > _SHORT_REQUEST for one in seen)


def _stands_apart(one: Sighting) -> bool:
    """Punctuation or a line break parts it from the rest of the text, on each side that has any."""
    before, after = one.case.seed.text[: one.start], one.case.seed.text[one.end :]
    sides = [gap for gap in (before.rstrip(" ")[-1:], after.lstrip(" ")[:1]) if gap]
    return has_words(before + after) and not any(gap.isalnum() for gap in sides)


def _unchecked(cue: Cue) -> Suspicion:
    return Suspicion(cue, "unclear", "No rule knows it, and no sentence encoder checked its meaning.")


def _by_meaning(cue: Cue, share: float | None, helpers: Helpers) -> Suspicion:
    if share is None:
        return Suspicion(cue, "unclear", f"Too few other words carry “{cue.label}” to compare it with.")
    if share < (_RELATED_ADJECTIVE if "ADJ" in word_classes(cue.text) else _RELATED):
        return Suspicion(
            cue, "suspect", f"A sentence encoder links it with “{cue.label}” no more than many ordinary words."
        )
    if _is_like_a_group(cue, helpers):
        return Suspicion(cue, "unclear", "A sentence encoder finds it like the name of a group of people.")
    return Suspicion(
        cue, "evidence", f"It is ordinary wording, and a sentence encoder also links it with “{cue.label}”."
    )


def _is_like_a_group(cue: Cue, helpers: Helpers) -> bool:
    """A model of abuse leans on groups and insults alike, so there a word must be the more like an insult."""
    words = helpers.vectors(_words(cue.text))
    group, insult = ((words @ helpers.vectors(typical).T).max() for typical in (TYPICAL_GROUPS, _TYPICAL_INSULTS))
    return bool(group > _LIKE_A_GROUP or (_ABUSE.search(cue.label) and group > insult - _CLEAR_LEAD))
