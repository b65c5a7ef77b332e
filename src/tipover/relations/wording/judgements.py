"""Praise and blame in other words: a synonym, more stress, or an understatement."""

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move
from tipover.core.words import match_case
from tipover.lang.en import english
from tipover.lang.en.opinions import SENTIMENT, label_praises
from tipover.lang.en.tagger import is_function_word, word_classes
from tipover.lang.en.verdicts import AFFIRMED, DENIED, DENIED_BEFORE_A_NOUN, STRESS, Verdict, verdicts
from tipover.relations.wording.sites import Site

#: In nats of lift. How far the best substitute may fall short of the original. In "good intentions" it falls further.
_WORST_SHORTFALL, _WORST_SHORTFALL_OF_A_FACT = 6.0, 3.5
#: As "strange" leads "amusing" in "a funny smell".
_LEAD_OF_ANOTHER_SENSE = 2.0
#: Of words that the masked model can't spell.
_USUAL_LIFT = 3.0
#: A word that is this much less likely here than anywhere else does not belong.
_OUT_OF_PLACE = -1.5

_DEGREE = rf"(?:(?:{'|'.join(sorted({*english.INTENSIFIERS, *english.HEDGES, 'quite', 'just', 'simply'}))}) )?"
_LINK = (
    r"(?:\b(?:is|are|was|were|be|seems?|seemed|feels?|felt|remains?|proves?|looks?|sounds?)|['’](?:s|re)"
    r"|\bmakes? (?:it|them|the \w+))(?: still| also| always)?"
)
_LIST_SO_FAR = r"(?:both )?(?:\w+ly |very )?[\w-]+(?: ?, (?:\w+ly )?[\w-]+)*(?: ?,)? (?:and|but|yet)(?: still)?"
_PREDICATE_BEFORE = regex.compile(rf"(?ir)(?:{_LINK}|(?:{_LINK} |^){_LIST_SO_FAR}) ({_DEGREE})\Z")
_PREDICATE_AFTER = regex.compile(
    r"(?i) ?(?:[.;:!)]|--|$|,? ?(?:but|though|because|despite|even|when)\b|, (?:and (?:the|it|its|i|that)|with|it)\b)"
)
_COMPLEMENT_BEFORE = regex.compile(rf"(?ir)(?<!\bthere ?)(?:\bis|\bwas|['’]s) (an? {_DEGREE})\Z")
_OPENS_A_NOUN = r"\b(?:an?|this|its|his|her|their|with|some|gets|gives|features|offers|delivers)"
_ATTRIBUTE_BEFORE = regex.compile(rf"(?ir){_OPENS_A_NOUN}(?: (?:\w+ly |very )?[\w-]+(?: ?,| and))* ({_DEGREE})\Z")
_NOUN_AFTER = regex.compile(r"(?:(?: ?,| and) [\w-]+)? ([\w-]+)")
_OBJECT = regex.compile(r"(?i)an?|the|this|its?|his|her|their|my|your|our|me|us|you|them|him|to|on|into|up|forward")
_TURNS_IT = regex.compile(
    r"(?i)\b(?:not|no|never|nothing|neither|nor|without|hardly|if|whether|than|as|how)\b|n['’]t\b"
)


def verdict_at(site: Site) -> Verdict | None:
    """What the word says, if it is an adjective here and passes a judgement."""
    verdict = verdicts().get(site.word)
    if not verdict or not _is_adjective(site) or (verdict.may_be_fact and not SENTIMENT.fullmatch(site.target.label)):
        return None
    best = site.best_lift(verdict.substitutes, _USUAL_LIFT)
    if not verdict.may_be_fact:
        best = max(best, _USUAL_LIFT)
    rivals = (sense for sense in site.senses if set(sense.substitutes).isdisjoint(verdict.substitutes))
    if any(site.best_lift(sense.substitutes, best) > best + _LEAD_OF_ANOTHER_SENSE for sense in rivals):
        return None
    worst = _WORST_SHORTFALL_OF_A_FACT if verdict.may_be_fact else _WORST_SHORTFALL
    return verdict if site.best_lift([site.word], best) - best <= worst else None


def judgement_moves(site: Site, verdict: Verdict) -> list[Move]:
    fitting = [other for other in verdict.substitutes if (site.lift(other) or 0.0) > _OUT_OF_PLACE]
    if not SENTIMENT.fullmatch(site.target.label):
        # A critic's "yawn-inducing" has no place in a ticket or in the news.
        fitting = [other for other in fitting if other in site.fit]
    moves = [site.move(other) for other in fitting if not site.is_said_nearby(other)]
    before, after = site.neighbours
    if _speaks_for_the_label(site, verdict) and before in {*english.COPULAS, "a", "an", "and"} and after != "enough":
        adverbs = (adverb for adverb in STRESS[verdict.praises] if not site.is_said_nearby(adverb))
        moves += [site.move(f"{adverb} {site.word}") for adverb in adverbs]
    return moves


def understatement_moves(site: Site, verdict: Verdict) -> list[Move]:
    """As in "is far from exciting" for "is dull", "a less-than-exciting film", and "is nothing if not funny"."""
    if not _speaks_for_the_label(site, verdict):
        return []
    text, (start, end) = site.target.text, site.span
    opposites = [other for other in verdict.opposites if not site.is_said_nearby(other)]
    affirmed = [f"{AFFIRMED} {site.word}"]
    denied = [f"{denial} {other}" for other in opposites for denial in DENIED[verdict.praises]]
    if found := _PREDICATE_BEFORE.search(text, max(0, start - 80), start):
        start, ends = found.start(1), _PREDICATE_AFTER.match(text, end)
        phrases = [*affirmed, *denied] if ends else affirmed if site.neighbours[1] in ("", "and") else []
    elif not _is_before_a_noun(site):
        return []
    elif found := _COMPLEMENT_BEFORE.search(text, max(0, start - 40), start):
        # The idiom goes before the article, and would deny a second adjective too.
        start, alone = found.start(1), site.tags[2] == "NOUN"
        phrases = [
            _with_article(phrase) for phrase in (*affirmed, *(denied if alone else ())) if "less than" not in phrase
        ]
    elif found := _ATTRIBUTE_BEFORE.search(text, max(0, start - 70), start):
        start = found.start(1)
        phrases = [denial + other for other in opposites for denial in DENIED_BEFORE_A_NOUN[verdict.praises]]
    else:
        return []
    edits = (Edit(start, end, match_case(phrase, text[start:end])) for phrase in phrases)
    return [Move(english.mend_article(text, edit), site.written) for edit in edits]


def _with_article(phrase: str) -> str:
    idiom, _, adjective = phrase.rpartition(" ")
    return f"{idiom} {english.article_for(adjective)} {adjective}"


def _is_adjective(site: Site) -> bool:
    """A participle with no object is one, as in "it is amusing"."""
    before, after = site.neighbours
    if site.word.endswith(("ing", "ed")) and site.word_class == "VERB":
        is_tense = site.word.endswith("ed") and before not in english.DETERMINERS | english.INTENSIFIERS
        return not (is_tense or _OBJECT.fullmatch(after))
    return site.word_class == "ADJ"


def _speaks_for_the_label(site: Site, verdict: Verdict) -> bool:
    """And its clause does not deny, doubt or compare it. Another word, put more strongly, could tip a mixed opinion."""
    start = site.span[0]
    clause = regex.split(r"[.;:!?]|\bbut\b", site.target.text[max(0, start - 50) : start])[-1]
    return label_praises(site.target.label) == verdict.praises and not _TURNS_IT.search(clause)


def _is_before_a_noun(site: Site) -> bool:
    noun = _NOUN_AFTER.match(site.target.text, site.span[1])
    return bool(noun and not is_function_word(noun[1]) and word_classes(noun[1]) != {"ADV"})
