"""Praise and blame in other words: a synonym, an understatement, or more stress."""

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move
from tipover.core.words import match_case
from tipover.lang.en import english
from tipover.lang.en.opinions import SENTIMENT
from tipover.lang.en.tagger import is_function_word, word_classes
from tipover.lang.en.verdicts import Verdict, verdicts
from tipover.relations.wording.sites import Site

#: In nats of lift. How far the best substitute may fall short of the original. In "good intentions" it falls further.
_WORST_SHORTFALL, _WORST_SHORTFALL_OF_A_FACT = 6.0, 3.5
#: A word that is this much less likely here than anywhere else does not belong.
_OUT_OF_PLACE = -1.5
#: Stress that sounds like the opposite of what it stresses.
_STRESS = {
    True: ("awfully", "terribly", "ridiculously", "seriously"),
    False: ("remarkably", "spectacularly", "astonishingly", "thoroughly"),
}
_DENIED = {
    True: ("far from {}", "anything but {}"),
    False: ("far from {}", "less than {}", "anything but {}", "not exactly {}"),
}
_DENIED_BEFORE_A_NOUN = {True: ("far-from-{}",), False: ("less-than-{}", "not-so-{}", "far-from-{}")}
_MOST_OPPOSITES = 3
_DEGREE = "|".join(sorted({*english.INTENSIFIERS, *english.HEDGES, "quite", "just", "simply"}))
_COPULA = r"(?:\b(?:is|are|was|were|seems?|seemed|feels?|felt|remains?|proves?)|['’](?:s|re))"
_PREDICATE_BEFORE = regex.compile(rf"(?ir)(?:{_COPULA}|(?:{_COPULA} |^)(?:\w+ly )?[\w-]+(?: ?, [\w-]+)*(?: ?,)? (?:and|but|yet)) ((?:(?:{_DEGREE}) )?)\Z")
_PREDICATE_AFTER = regex.compile(r"(?i) ?(?:[.;:!)]|--|$|,? ?(?:but|though|because|despite)\b|, (?:and (?:the|it|its|i)|with)\b)")
_ATTRIBUTE_BEFORE = regex.compile(
    r"(?ir)\b(?:an?|the|this|its|his|her|their|some|another|with|of|by)(?: [\w-]+(?: ?,| and| but| yet))? \Z"
)
_NOUN_AFTER = regex.compile(r"(?:(?: ?,| and) [\w-]+)? ([\w-]+)")
_TURNS_IT = regex.compile(r"(?i)\b(?:not|no|never|nothing|neither|nor|without|hardly|if|whether|than|as|how)\b|n['’]t\b")


def verdict_at(site: Site) -> Verdict | None:
    """What the word says, if it is an adjective here and passes a judgement."""
    verdict = verdicts().get(site.word)
    if not verdict or site.usages or not _is_adjective(site):
        return None
    if verdict.may_be_fact and not SENTIMENT.fullmatch(site.target.label):
        return None
    own, others = site.lift(site.word), [x for other in verdict.substitutes if (x := site.lift(other)) is not None]
    if own is None or not others:
        return None if verdict.may_be_fact and own is not None and own > 6 else verdict
    worst = _WORST_SHORTFALL_OF_A_FACT if verdict.may_be_fact else _WORST_SHORTFALL
    return verdict if own - max(others) <= worst else None


def judgement_moves(site: Site, verdict: Verdict) -> list[Move]:
    fitting = (other for other in verdict.substitutes if (site.lift(other) or 0.0) > _OUT_OF_PLACE)
    synonyms = [site.move(other) for other in fitting if not site.is_said_nearby(other)]
    return synonyms if _is_turned(site) else [*synonyms, *_stressed(site, verdict)]


def _is_adjective(site: Site) -> bool:
    if site.word.endswith(("ing", "ed")) and site.word_class == "VERB":
        return site.neighbours[0] in english.DETERMINERS | english.INTENSIFIERS
    return site.word_class == "ADJ"


def understatement_moves(site: Site, verdict: Verdict) -> list[Move]:
    """The opposite, denied: "is dull" as "is far from exciting", and "a dull film" as "a less-than-exciting film"."""
    text, (start, end) = site.target.text, site.span
    predicate = _PREDICATE_BEFORE.search(text, max(0, start - 80), start)
    if _is_turned(site):
        return []
    if predicate and _PREDICATE_AFTER.match(text, end):
        start, forms = predicate.start(1), _DENIED[verdict.praises]
    elif _is_attribute(site) and SENTIMENT.fullmatch(site.target.label):
        forms = _DENIED_BEFORE_A_NOUN[verdict.praises]
    else:
        return []
    opposites = [other for other in verdict.opposites[:_MOST_OPPOSITES] if not site.is_said_nearby(other)]
    phrases = (match_case(form.format(other), site.written) for other in opposites for form in forms)
    return [Move(english.mend_article(text, Edit(start, end, phrase)), site.written) for phrase in phrases]


def _is_turned(site: Site) -> bool:
    """Whether its clause denies, doubts or compares it."""
    start = site.span[0]
    clause = regex.split(r"[.;:!?]|\bbut\b", site.target.text[max(0, start - 50) : start])[-1]
    return _TURNS_IT.search(clause) is not None


def _stressed(site: Site, verdict: Verdict) -> list[Move]:
    """Only a word that speaks for the label: more stress on another could tip a mixed opinion."""
    label, (before, after) = site.target.label.lower(), site.neighbours
    agrees = SENTIMENT.fullmatch(label) and regex.match("pos|good" if verdict.praises else "neg|bad", label)
    if not agrees or not (before in english.COPULAS or before in ("a", "an", "and")) or after == "enough":
        return []
    return [site.move(f"{adverb} {site.word}") for adverb in _STRESS[verdict.praises] if not site.is_said_nearby(adverb)]


def _is_attribute(site: Site) -> bool:
    text, (start, end) = site.target.text, site.span
    noun = _NOUN_AFTER.match(text, end)
    opens = _ATTRIBUTE_BEFORE.search(text, max(0, start - 50), start)
    return bool(opens and noun and not is_function_word(noun[1]) and word_classes(noun[1]) != {"ADV"})
