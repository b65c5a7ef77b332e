"""Direct English questions as indirect ones: "why was I charged" as "can you tell me why I was charged".

That undoes the inversion, so it is done only where the end of the subject is beyond doubt.
"""

import regex

from tipover.core.language import word_set
from tipover.lang.en import english
from tipover.lang.en.clauses import AUXILIARY, WH_WORD, Clause, Mood, is_base_verb
from tipover.lang.en.openings import EXPLAIN, NAME_IT, TELL_ME, Rephrasing, reopened
from tipover.lang.en.tagger import word_classes

_NOT_NOUNS = english.FIXED_WORDS | word_set(
    "now today tomorrow tonight yesterday again always already currently really exactly actually usually normally "
    "suddenly please being going right next last anyway outside very"
)
_NOUN = r"(?:top[ -]?ups?|(?!\L<not_nouns>\b)[a-z]+(?:-[a-z]+)?)"
_NOUN_PHRASE = rf"(?:my|the|our|your|this|these)(?: {_NOUN}){{1,3}}?"
_SURE_VERB = (
    r"(?:be|arrive|get|go|come|take|appear|have|say|keep|happen|expire|work|show|fail|need|cost|look|become|accept)\b"
)
_STATE = (
    r"(?:\w{2,}(?:ed|ing)|wrong|late|different|available|incorrect|free|ready|safe|frozen|stolen|taken|sent|gone|lost)"
    r"(?=\Z| (?:\L<not_nouns>|through)\b)"
)
_SURE_PREDICATE = r"(?:not|still|being|been|so|already|always|going to)\b"
_QUESTION = regex.compile(
    rf"""(?ix)
    (?:(?<wh>why|when|where|who|how(?:\ (?:much|many)(?:\ {_NOUN})?|\ (?:long|often|soon|fast|far|old|hot|cold))?
        |(?:what|which)(?:\ (?:kinds?|types?)\ of)?(?:\ {_NOUN}){{0,2}})\ )?
    (?<verb>{AUXILIARY}(?:n['’]?t)?|can['’]?t|won['’]?t)\ (?<rest>.+)
    """,
    not_nouns=_NOT_NOUNS,
)
_PRONOUN = regex.compile(r"(?i)(?:i|you|we|they|it|there)(?![^ ])(?! (?:guys|all|people|both))")
_BEFORE_A_VERB = regex.compile(
    rf"(?i){_NOUN_PHRASE}(?= (?:not )?{_SURE_VERB}(?!(?: \w+)? {_SURE_VERB}))", not_nouns=_NOT_NOUNS
)
_BEFORE_A_STATE = regex.compile(
    rf"(?i){_NOUN_PHRASE}(?= {_SURE_PREDICATE}| {_STATE}(?!.* (?:{_SURE_PREDICATE}|{_STATE})))", not_nouns=_NOT_NOUNS
)
_WHOLE_SUBJECT = regex.compile(rf"(?i){_NOUN_PHRASE}\Z", not_nouns=_NOT_NOUNS)
#: Offers, suggestions and favours, which ask for no fact, and questions that are indirect already.
_ASKS_NO_FACT = regex.compile(
    r"(?i)(?:can|could|would|will|should) you|why (?:don['’]?t|not)|(?:do|have) (?:it|the|this|my)\b"
    r"|(?:what|how|where|who) do i (?!need|have)|how (?:are|can) you|how could|.*\baren['’]?t i\b"
    r"|(?:\w+ ){0,2}may\b|.*\b(?:know|mind|think|tell|please|wonder|kidding|serious|hell|heck)\b"
)
_WHAT_IS_THE = regex.compile(
    r"(?i)what(?: is|['’]s| are)(?= (?:the|my|your) "
    r"(?!.*\b(?:like|going|about|called|doing|used|worth|matter|deal|point|problem|need|issue|hold ?up|if|when)\b)"
    r"(?!.*(?:\b(?:for|of|to|in|on|at|with|from|be)|ed|ing)\Z))"
)
_WHY = f"{TELL_ME} {EXPLAIN} is there a reason? what is the reason?"


def indirect_questions(clause: Clause) -> list[Rephrasing]:
    if not (clause.is_question and clause.stands_alone(len(clause.words.split()[0]) + 3)):
        return []
    if clause.is_small_talk or _ASKS_NO_FACT.match(clause.words):
        return []
    if what := _WHAT_IS_THE.match(clause.words):
        return list(reopened(clause, what.end(), Mood.QUESTION, NAME_IT))
    question = _QUESTION.match(clause.words)
    # "Isn't it late?" expects a yes, which "if it isn't late" does not.
    if not question or (not question["wh"] and regex.search(r"(?i)n['’]?t\Z", question["verb"])):
        return []
    if not (found := _in_plain_order(question["verb"], question["rest"])):
        return []
    length, words = question.start("rest") + found[0], found[1]
    wh = (question["wh"] or "if").lower()
    if not regex.fullmatch(rf"if|{WH_WORD}.*", wh) or (found[0] == len(question["rest"]) and wh in ("if", "why")):
        return []
    rephrasings = list(reopened(clause, length, Mood.QUESTION, _WHY if wh == "why" else TELL_ME, f"{wh} {words}"))
    if wh == "why":
        rephrasings += reopened(clause, length, Mood.QUESTION, "how come? why is it that?", words)
    return rephrasings


def _in_plain_order(verb: str, rest: str) -> tuple[int, str] | None:
    """The subject and then the verb, and how much of `rest` they stand for."""
    verb = verb.lower()
    is_be_or_have = regex.match(r"am|is|are|was|were|has|have", verb)
    if is_be_or_have:
        subject = _PRONOUN.match(rest) or _BEFORE_A_STATE.match(rest) or _WHOLE_SUBJECT.match(rest)
    else:
        subject = _PRONOUN.match(rest) or _BEFORE_A_VERB.match(rest)
    if not subject or not (_PRONOUN.match(rest) or _is_noun(subject[0].split()[-1].lower())):
        return None
    after = rest[subject.end() :].split()
    if verb not in ("do", "does", "did") or after[:1] == ["not"]:
        return subject.end(), f"{subject[0]} {verb}"
    if not after or not is_base_verb(after[0]) or after[0] in ("still", "even"):
        return None
    if verb == "do":
        return subject.end(), subject[0]
    # A second verb would need the same ending.
    if not after[0].isalpha() or not after[0].islower() or {"and", "or"} & set(after):
        return None
    from lemminflect import getInflection

    forms = getInflection(after[0], "VBZ" if verb == "does" else "VBD")
    return rest.index(after[0], subject.end()) + len(after[0]), f"{subject[0]} {forms[0]}"


def _is_noun(word: str) -> bool:
    """And nothing else that could follow one, as "due" and "showing" can. An unknown word is a term."""
    classes = word_classes(word)
    if word.endswith(("ing", "ed", "ly")) or word in ("set", "put", "cut", "left", "found", "back"):
        return False
    return not classes or word in ("up", "ups") or ("NOUN" in classes and not classes & {"ADJ", "ADV"})
