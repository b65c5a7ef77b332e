"""English contractions, in ordinary and in pre-tokenised text. Where the other form may be wrong, there is no edit."""

from itertools import takewhile

import regex

from tipover.core.edits import Edit
from tipover.core.language import word_set
from tipover.core.words import match_case
from tipover.lang.en import english

_AUXILIARIES = "is|are|was|were|do|does|did|has|have|had|would|should|could"
_IRREGULAR = {"ca": "cannot", "wo": "will not"}
_SPELT_OUT = {"s": "is", "re": "are", "ve": "have", "ll": "will", "m": "am"}

_NEGATED = regex.compile(rf"(?i)\b({_AUXILIARIES}|ca|wo) ?n['’]t\b")
_CLITIC = regex.compile(
    r"(?i)\b(it|that|there|he|she|what|you|we|they|i) ?['’]((?<!\b(?:you|we|they|i) ?.)s|re|ve|ll|m)\b"
)
_LONG_NEGATION = regex.compile(
    rf"(?i)(?<!\b(?:to|[cw]ould|should|may|might|must|will) )\b({_AUXILIARIES}|ca(?=n))(?:(?<=ca)n)? ?not\b(?! only|-)"
)
_LONG_VERB = regex.compile(
    r"(?i)\b(?|(it|there|he|she) i(s)|(you|we|they) a(re)|(i) a(m)|(i|you|we|they) wi(ll))(?= (?!n['’]t)\w)"
)

_PRONOUNS = word_set("i you u he she it we they")
_ASKING = word_set("where when why how")
_LINKS = word_set(
    "and but or so yet if because cos since as when while although though unless until once whether that then why"
)
#: After these a pronoun is a subject, as it is not in "using it is hard" or "all of you are".
_BEFORE_A_SUBJECT = _LINKS | word_set(
    "think thinks thought believe guess hope know knows say says said saying shows seems mean means see feel sure like "
    "now today maybe perhaps still also however yes ok okay sometimes instead otherwise soon noticed appears worried "
    "afraid"
)
#: These take what would follow the verb to the front: "where it is now", "how good it is to".
_FRONTING = word_set("what whatever which who whoever where wherever how however way than")
_NO_COMPLEMENT = word_set("and or but because if when unless though anyway either")
_ADVERBS_THAT_END = regex.compile(r"(?i) (?:too|now|then|today|again|also|already|still|indeed|as well)(?! \w)")
_INTERRUPTIONS = word_set("not never just still also even ever only all both yet more than at but since once well")
_PARTICIPLES = word_set(
    "been got gotta gotten had done gone come become begun made taken given seen said told known thought brought "
    "bought caught taught fought sought found left lost kept sent spent lent built meant felt dealt held heard paid "
    "laid sold won run read put set cut hit let shut cost hurt quit spread split cast met led fed fled sat stood "
    "understood stuck struck hung shot slept swept lit bound written driven ridden risen eaten beaten bitten hidden "
    "fallen broken chosen frozen spoken stolen woken forgotten forgiven forbidden mistaken overtaken undertaken "
    "rewritten shaken proven shown grown thrown blown flown drawn withdrawn worn torn sworn drunk sunk sung rung "
    "shrunk spun swum dug burnt learnt spelt spilt spoilt dreamt overcome undergone outdone outgrown reset upset "
    "rebuilt misread burst"
)
_PLURAL = regex.compile(r"(?i) (?:(?:\w+ )?(?:many|several|few|two|three|four|\d+)|(?:\w+ ){0,2}?\w+[^\Wsui]s)\b")
_WHAT_DOES_OR_HAS = regex.compile(
    r"(?i) (?:he|she|it)\b|[^.?!\n]{1,50}? (?:mean|say|cost|want|need|do|take|look|matter|got|done|been)\b"
)
# "It's" and "you're" are often written for "its" and "your".
_POSSESSIVE = regex.compile(r"(?i) (?:own\b|(?!what|who|how|all|where)\w+ (?:is|are|was|were|has)\b)")
_PREPOSITIONS = word_set("of in on at by for from to with about into")


def spelt_out(text: str) -> str:
    """For comparing two texts, not for reading: every "'s" of a pronoun becomes "is"."""
    return _CLITIC.sub(_long_clitic, _NEGATED.sub(_long_negation, text))


def expansions(text: str) -> list[Edit]:
    negated = (Edit(*m.span(), _long_negation(m)) for m in _NEGATED.finditer(text) if _follows_its_subject(text, m))
    return [*negated, *(Edit(*m.span(), _long_clitic(m)) for m in _CLITIC.finditer(text) if _has_one_reading(text, m))]


def contractions(text: str) -> list[Edit]:
    negated = (Edit(*m.span(), m[1] + ("N'T" if m[0].isupper() else "n't")) for m in _LONG_NEGATION.finditer(text))
    return [
        *negated,
        *(Edit(*m.span(), f"{m[1]}'{m[2]}") for m in _LONG_VERB.finditer(text) if _is_unstressed(text, m)),
    ]


def without_apostrophes(text: str) -> list[Edit]:
    """Only where that spells no other word: "dont", but not "well" or "were"."""
    found = regex.finditer(
        rf"(?i)\b(?|((?:{_AUXILIARIES}) ?n)['’](t)|(that|there) ?['’](s)|(you) ?['’]([rv]e))\b", text
    )
    return [Edit(*match.span(), match[1].replace(" ", "") + match[2]) for match in found]


def _long_negation(match: regex.Match[str]) -> str:
    return match_case(_IRREGULAR.get(match[1].lower(), f"{match[1]} not"), match[0])


def _long_clitic(match: regex.Match[str]) -> str:
    verb = _SPELT_OUT[match[2].lower()]
    return f"{match[1]} {verb.upper() if match[2].isupper() else verb}"


def _clause(text: str, match: regex.Match[str]) -> tuple[list[str], list[str]]:
    """The few words before and after, in lower case, as far as punctuation."""
    before = regex.search(r"(?r)[\w'’ -]*\Z", text[max(0, match.start() - 40) : match.start()])
    after = regex.match(r"[\w'’ -]*", text[match.end() : match.end() + 60])
    return before[0].lower().split() if before else [], after[0].lower().split() if after else []


def _follows_its_subject(text: str, match: regex.Match[str]) -> bool:
    """Where the subject comes second ("Why don't the lights work?"), the long form needs another order of words."""
    before, after = english.neighbours(text, *match.span())
    if before in _PRONOUNS:
        return not (before in ("he", "she", "it") and match[1].lower() == "do")
    if before in _ASKING or after in _PRONOUNS:
        return False
    opens = not before or before in _LINKS - {"that"}
    subject_may_follow = after in english.DETERMINERS | {"there", "anyone", "someone", "everyone"}
    if before in ("what", "which", "who") and subject_may_follow:
        return False
    if regex.match(r"[^.!?\n]{0,200}\?", text[match.end() : match.end() + 201]):
        return not (opens or subject_may_follow or regex.match(r" \p{Lu}", text[match.end() : match.end() + 2]))
    return not (opens and subject_may_follow and after not in ("a", "an"))


def _has_one_reading(text: str, match: regex.Match[str]) -> bool:
    """Before a participle "'s" may be "has", and after "what" it may be "does"."""
    subject, clitic, rest = match[1].lower(), match[2].lower(), text[match.end() : match.end() + 80]
    before, after = _clause(text, match)
    if (subject, clitic) in (("it", "s"), ("you", "re")) and (
        _POSSESSIVE.match(rest) or set(before[-1:]) & _PREPOSITIONS
    ):
        return False
    if clitic != "s":
        return True
    if (subject == "what" and _WHAT_DOES_OR_HAS.match(rest)) or (subject == "there" and _PLURAL.match(rest)):
        return False
    # An aside may stand before the participle: "it's, frankly, taken too long".
    if not after or after[:2] in (["no", "idea"], ["no", "clue"]):
        return False
    return not any(map(_may_be_participle, takewhile(_may_be_in_a_verb_phrase, after[:4])))


def _may_be_in_a_verb_phrase(word: str) -> bool:
    if word in _INTERRUPTIONS | _PARTICIPLES or word in ("of", "really"):
        return True
    return word not in english.FUNCTION_WORDS | english.CONNECTIVES | {"very", "no"}


def _may_be_participle(word: str) -> bool:
    last = word.rpartition("-")[2]
    return last in _PARTICIPLES or last.endswith("ed")


def _is_unstressed(text: str, match: regex.Match[str]) -> bool:
    """A verb joins its subject only if its complement comes next."""
    before, after = _clause(text, match)
    exists = match[1].lower() == "there" and after[0] in ("a", "an", "no", "nothing", "something")
    always_a_subject = exists or match[1].lower() in ("i", "he", "she", "we", "they")
    subject = always_a_subject or not before or before[-1] in _BEFORE_A_SUBJECT
    fronted = bool(set(before[-4:]) & _FRONTING) or before[-1:] == ["as"]
    # "The mess that it is in the end" has its complement before it too.
    relative = before[-1:] == ["that"] and after[0] in _PREPOSITIONS
    stranded = after[0] in _NO_COMPLEMENT or _ADVERBS_THAT_END.match(text, match.end())
    return subject and not (fronted or relative or stranded)
