"""The clauses of English requests, and how each is put. The word lists are model-written."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import regex

from tipover.core.edits import Edit
from tipover.core.language import word_set
from tipover.core.words import split_sentences
from tipover.lang.en import english
from tipover.lang.en.style import is_in_markup, styled


class Mood(Enum):
    QUESTION, STATEMENT, COMMAND = "?", ".", "!"


#: Verbs that ask for a service and are hardly ever nouns, so that "set alarm" is a command.
_PLAIN_ORDERS = word_set(
    "activate add cancel create deactivate delete disable enable explain find modify remind remove renew reschedule "
    "reset resend send set snooze tell translate unblock unfreeze unlock verify terminate calculate convert play show"
)
#: What a person or an assistant can be asked to do.
SERVICES = _PLAIN_ORDERS | word_set(
    "block book change check clear close confirm describe dim edit fix freeze give help increase link list lock look "
    "lower move mute open order pause put raise rate read refund replace reserve restart resume reverse revert "
    "schedule search start stop switch track transfer turn update upgrade wake"
)
#: What someone may want to do for themselves, or fail to.
TASKS = (SERVICES - word_set("give help tell explain look put stop wake turn show describe remind")) | word_set(
    "access apply buy complete connect contact deposit dispute download exchange export import install locate log "
    "login pay print purchase receive register report request return sign submit top upload use view withdraw"
)

AUXILIARY = r"(?:am|is|are|was|were|do|does|did|has|have|can|could|will|would|should|may)"
WH_WORD = r"(?:how|what|when|where|which|who|why)"
GREETING = r"(?:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day))\b"

_ASKS = regex.compile(
    rf"(?i)(?:{WH_WORD}(?:['’]s\b|(?: (?!(?:i|you|we|it|they|he|she|the|an?|my|this)\b)\w+){{0,3}}? "
    rf"(?:{AUXILIARY}(?:n['’]?t)?|can['’]?t|won['’]?t)\b)"
    rf"|(?!(?:do|have) (?:it|this|an?)\b|have (?:the|my)\b){AUXILIARY} (?:i|you|we|it|there|my|the|this|an?)\b)"
)
_SURELY_ASKS = regex.compile(rf"(?i)(?:{WH_WORD} (?:long |much )?)?\S+ (?:i|you|it|my|there|the)\b")
_WANTS = regex.compile(r"(?i)(?:i|we)(?: want| need| would like|['’]d like)\b|please\b")
#: A firm is asked what it offers. A friend is asked anything.
_SMALL_TALK = regex.compile(
    r"(?i)(?!why\b)(?:\w+ ){0,3}?(?:are|were|have|did|do|will|would|can(?= we)) (?:you|u|we)\b"
    r"(?! (?:offer|accept|support|charge|deliver|allow|provide|sell|ship|operate|determine|calculate|require|please)\b)"
    r"|(?:i|we)\b.*\b(?:your|ur?)\b"
)
_OBJECT = regex.compile(r"(?i)(?:me|us|my|our|an?|the|this|these|all|some|another|(?:on|off|up|down)(?= ))\b")
_FINITE = regex.compile(
    rf"(?i)\b(?:(?<!\d ){AUXILIARY}(?:n['’]?t)?|can['’]?t|cannot|won['’]?t|not|fail(?:s|ed|ing)?|works|working|broken"
    r"|crashes|throws|returns|causes|makes|gives|offers|takes|error|bug)\b"
)
_SUBORDINATE = regex.compile(rf"(?i)\b(?:{WH_WORD}|if|whether|that|because|i)\b")
_SECOND_CLAUSE = regex.compile(
    rf"(?i)[,;()?!\"“]|:(?!\d)|\.(?!m\b|\d)| [-–—]|--"
    rf"|\b(?:and|or|but|so|then|also) (?:{AUXILIARY}|{WH_WORD}|if|i|you|it|please)\b|\bbut\b|\bthank"
    rf"|.\b{AUXILIARY} (?:i|we)\b|\w \w+ {AUXILIARY} (?:you|there)\b|(?-i: (?:It|The|My|This)\b)| it['’]s\b"
)
_LAST_MARK = regex.compile(r" ?[.?!]+\Z")
_LONGEST_SENTENCE = 300


@dataclass(frozen=True, slots=True)
class Clause:
    """It runs from `start` to the end of its sentence, whose closing marks lie between `end` and `stop`."""

    text: str
    start: int
    end: int
    stop: int
    opens_sentence: bool
    follows_a_question: bool = False

    @property
    def words(self) -> str:
        return self.text[self.start : self.end]

    @property
    def mark(self) -> str:
        return self.text[self.end : self.stop].strip()

    @property
    def is_question(self) -> bool:
        """With a full stop it takes more, as "What he does is hard." shows."""
        return bool(_ASKS.match(self.words) and (self.mark != "." or _SURELY_ASKS.match(self.words)))

    @property
    def is_command(self) -> bool:
        return self.opens_sentence and "?" not in self.mark and is_order(self.words)

    @property
    def is_request(self) -> bool:
        return self.is_question or self.is_command or bool(_WANTS.match(self.words))

    @property
    def is_small_talk(self) -> bool:
        return bool(_SMALL_TALK.match(self.words))

    def stands_alone(self, after: int = 0) -> bool:
        """Whether no other clause shares its closing mark, from that offset in it."""
        return not (self.follows_a_question or _SECOND_CLAUSE.search(self.words[after:]))

    def opened_with(self, opening: str, length: int) -> Edit:
        """Puts `opening` for its first `length` characters. Only the first word then has the sentence's capital."""
        capital = self.words[0].isupper() and (self.opens_sentence or not regex.match(r"I\b", self.words))
        if opening and length:
            return Edit(self.start, self.start + length, styled(opening, self.text, capital=capital))
        space, word, *_ = regex.split(r"(\S+)", self.words[length:], maxsplit=1)
        words = styled(f"{opening} {english.lower_first(word)}".lstrip(), self.text, capital=capital)
        return Edit(self.start, self.start + length + len(space + word), words)

    def closed_as(self, mood: Mood) -> tuple[Edit, ...]:
        """A writer who left out the closing mark still does."""
        asks = mood is Mood.QUESTION
        if not self.mark or asks == ("?" in self.mark):
            return ()
        return (Edit(self.stop - len(self.mark), self.stop, "?" if asks else "."),)


def clauses(text: str, visible: int) -> Iterator[Clause]:
    """Each sentence of prose, and each request that follows a comma in one."""
    seen = text[: visible + _LONGEST_SENTENCE]
    for start, stop in split_sentences(seen):
        sentence = text[start:stop]
        if (
            start > visible
            or len(sentence) >= _LONGEST_SENTENCE
            or is_in_markup(text, start)
            or not sentence[0].isalpha()
        ):
            continue
        mark = _LAST_MARK.search(sentence)
        # The stop of "5 p.m." must stay, whatever becomes of the sentence.
        end = start + mark.start() if mark and not sentence.lower().endswith(".m.") else stop
        whole = Clause(text, start, end, stop, opens_sentence=True)
        yield whole
        # "Which cards, if any, can I use?" is one question.
        if not regex.match(rf"(?i)(?!when (?:i|my|we)\b){WH_WORD}\b", sentence):
            parts = (
                Clause(text, start + comma.end(), end, stop, False, whole.is_question)
                for comma in regex.finditer(r", +(?=\p{L})", whole.words)
            )
            yield from (part for part in parts if part.is_request)


def is_order(words: str) -> bool:
    """Whether they open with a verb that asks for a service, and not with a noun, as "Delete key is stuck" does."""
    verb, _, rest = words.partition(" ")
    if verb.lower() not in SERVICES or not rest or regex.search(r"(?i)\b(?:your?|yourself|ur?)\b", rest):
        return False
    # "Send STOP to 12345" is an instruction to the reader.
    if (
        regex.match(r"(?i:send|give|tell|check) (?:\p{Lu}{2}|.*\b(?:out|a (?:break|chance|try))\b)", words)
        and not words.isupper()
    ):
        return False
    if _FINITE.search(_SUBORDINATE.split(rest, maxsplit=1)[0]):
        return False
    bare = verb.lower() in _PLAIN_ORDERS and rest.split()[0].lower() not in english.FIXED_WORDS
    return bool(_OBJECT.match(rest)) or (bare and "," not in rest and not words.istitle())


def is_base_verb(word: str) -> bool:
    import lemminflect

    word = word.lower().partition("-")[0]
    return word in TASKS or word in lemminflect.getAllLemmas(word).get("VERB", ())
