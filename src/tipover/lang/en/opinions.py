"""Whether an English sentence gives its writer's opinion. The word lists are model-written."""

import regex

from tipover.core.language import word_set
from tipover.core.words import split_words
from tipover.lang.en.thesaurus import leanings, opinion_words

#: A label that sums up an opinion.
SENTIMENT = regex.compile(r"(?i)(?:very[ _])?(?:pos(?:itive)?|neg(?:ative)?|good|bad)|\d stars?")

_ASKS_OR_WISHES = regex.compile(
    r"""(?ix)
      \b(?:(?<!to\ )please|pls|plz|thanks(?!\ to\b)|thank\ you|ur?(?![.-]))\b
    | \A(?:i|we)(?:\ just|\ really)?\ ?(?:want|wanna|need|(?:would|['’]d)\ like)\b
    | (?:\A|[,:]\ )(?:call(?!\ (?:it|me\ a)\b)|text|txt|reply|send|click|claim)\b
    | \A(?:win|add|play|rate|book|find|show|set|tell|give|remind|check|cancel|help|hope|have\ an?
          |good\ (?:morning|afternoon|evening|night)|happy\ (?:birthday|new))\b
    """
)
_LIKES_OR_DISLIKES = regex.compile(
    r"(?i)\b(?:(?:love|hate|adore|despise|dislike|enjoy|regret|recommend|deserve|disappoint|impress)(?:s|e?d)?|sucks)\b"
    r"(?! you\b)"
)
_PREDICATE = regex.compile(
    r"(?i)(?<!\b(?:i|you) ?)(?:\b(?:is|are|was|were|seem(?:s|ed)?|feels|felt|looks|looked)|['’]s|['’]re)"
    r"(?: ?n['’]t)?(?: (?:not|an?|the|so|too|very|quite|rather|just|such|most|\w+ly))* ([\w-]+)"
)
#: The lexicon has these as praise or blame, but they mostly state a fact.
_MOSTLY_FACTS = word_set(
    "wrong incorrect inaccurate accurate correct able ok okay fine broken failed failing fraudulent complete old new "
    "cold warm open empty missing late free want always must really credit problem error mistake"
)
_WEIGHING = word_set(
    "too than like enough only little less least more most much ever never nothing neither lot bit quite rather almost "
    "pure sheer utter mere might may would could should seem seems seemed feel feels felt makes worth best worst "
    "better worse lacks fails manages works film films movie movies story plot script cast director characters comedy "
    "drama thriller documentary book album"
)
_REPORTS_AN_EVENT = regex.compile(
    r"(?i)\d[:./-]?\d*[ap]m\b|\b(?:\w+day|tomorrow|tonight|noon|o'clock|was|were|had|did|came|went|got|took|sent|bought|paid"
    r"|arrived|ordered|delivered|shipped)\b"
)
_WORDS_OF_A_DESCRIPTION = 10


def label_praises(label: str) -> bool | None:
    """None for a label that is no sentiment, or one in the middle."""
    if not SENTIMENT.fullmatch(label) or label.startswith("3"):
        return None
    return bool(regex.search(r"(?i)pos|good|[45]", label))


def is_opinion(sentence: str, label: str) -> bool:
    """It takes a plain judgement. Where the `label` is a sentiment, weighing up or describing at length will do."""
    if _ASKS_OR_WISHES.search(sentence):
        return False
    if _LIKES_OR_DISLIKES.search(sentence):
        return True
    if SENTIMENT.fullmatch(label):
        words = {word.text.lower() for word in split_words(sentence)} - _MOSTLY_FACTS
        describes = len(words) >= _WORDS_OF_A_DESCRIPTION and not _REPORTS_AN_EVENT.search(sentence)
        return describes or bool(words & _WEIGHING or words & opinion_words())
    return any(word in leanings() for word in set(_PREDICATE.findall(sentence.lower())) - _MOSTLY_FACTS)
