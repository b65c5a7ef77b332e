"""The closed word lists and small rules of English that operators and checks share."""

import regex

from tipover.core.edits import Edit
from tipover.core.language import word_set
from tipover.core.words import match_case

NEGATIONS = word_set(
    "no not n't never none nothing nobody nowhere neither nor without cannot hardly barely scarcely rarely seldom"
)
CONNECTIVES = word_set(
    "but yet however although though while whereas despite because since unless until if except instead otherwise "
    "therefore or before after"
)
NUMBER_WORDS = word_set(
    "zero two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred thousand "
    "million billion half twice"
)
FUNCTION_WORDS = word_set(
    "a an the this that these those i me my mine we us our you your he him his she her it its they them their who "
    "whom whose which what when where why how am is are was were be been being do does did done have has had having "
    "will would shall should can could may might must ca wo of in on at by for from to with about as into onto over "
    "under up down out off than then there here so such and all any both each every some few more most much many "
    "less least own same other another one too also only even ever just still like well enough through between "
    "against around upon per via 's 're 've 'll 'd 'm"
)
#: No synonym is put in for these.
FIXED_WORDS = NEGATIONS | CONNECTIVES | NUMBER_WORDS | FUNCTION_WORDS
#: The commonest function words, which say nothing by themselves.
FILLERS = word_set(
    "a an the of to in on at by for from with into and as it its this that which who there they their "
    "is are was were be been 's has have had"
)
DETERMINERS = word_set("a an the this that these those my our your his her its their some any every each another")
SUBJECTS = word_set("a an the this that these it it's there there's i i'm i've you we they he she my our its")
COPULAS = word_set("is are was were be been 's 're am 'm seems seemed feels felt looks looked remains it's that's")
INTENSIFIERS = word_set(
    "very really extremely truly utterly absolutely completely totally thoroughly highly deeply incredibly remarkably "
    "exceptionally genuinely downright especially particularly terribly awfully ridiculously absurdly insanely "
    "outrageously shockingly seriously extraordinarily profoundly strikingly amazingly astonishingly spectacularly "
    "stunningly supremely immensely hugely decidedly unusually unbelievably exceedingly tremendously wildly mighty "
    "damn darn positively perfectly uncommonly"
)
HEDGES = ("rather", "fairly", "pretty", "somewhat")
EMPHASIS = word_set("certainly definitely actually simply surely indeed basically quite rather")

_ARTICLE_BEFORE = regex.compile(r"(?ir)(?<![\w'’-])(an?)(?= [\"“`'(]* ?\Z)")
_VOWEL_SOUND = regex.compile(
    r"(?i)hono|hones|hour|heir|unin|unim|unid|(?!uni|us[aeu]|ut[eio]|ubi|ur[aei]|unan|eu|one\b|once)[aeiou]"
)


def is_negation(word: str) -> bool:
    word = word.lower().replace("’", "'")
    return word in NEGATIONS or word.endswith("n't")


def article_for(words: str) -> str:
    return "an" if _VOWEL_SOUND.match(words) else "a"


def mend_article(text: str, edit: Edit) -> tuple[Edit, ...]:
    """The edit, and one for an "a" or "an" before it that no longer suits what follows."""
    article = _ARTICLE_BEFORE.search(text, max(0, edit.start - 8), edit.start)
    if not article or text[article.start() - 1 : article.start()].isalnum():
        return (edit,)
    following = (edit.replacement + text[edit.end : edit.end + 12]).lstrip()
    wanted = match_case(article_for(following), article[1])
    return (edit,) if wanted == article[1] else (Edit(*article.span(1), wanted), edit)


def without_article(before: str) -> str:
    """The text before a gap, with "this" for a last "a" or "an"."""
    return regex.sub(r"(?i)\ban? \Z", "this ", before)


def neighbours(text: str, start: int, end: int) -> tuple[str, str]:
    """The words, in lower case, just before and after a span; empty where punctuation comes between."""
    before = regex.search(r"(?r)([\w'’-]+) \Z", text[max(0, start - 30) : start])
    after = regex.match(r" ([\w'’-]+)", text[end : end + 30])
    return before[1].lower() if before else "", after[1].lower() if after else ""


def is_message(text: str) -> bool:
    """Whether it reads as written to someone, like a ticket or an issue, and so could carry a greeting."""
    asks = regex.search(r"(?i)\bplease\b|\bthanks?\b|\b(?:can|could|do|should|will) (?:i|you|we)\b|\bmy\b.*\?", text)
    return bool(asks and text != text.lower()) or bool(
        "\n" in text.strip() and regex.search(r"[#`]|\b(?:I|[Ww]e)\b", text)
    )


def is_report(text: str) -> bool:
    """Whether it reads as news, with a headline or a dateline, where the writer keeps out of sight."""
    capitals = sum(word[0].isupper() for word in text.split())
    return not regex.search(r"\b(?:I|[Mm]y|[Ww]e)\b", text) and capitals >= 4


def body_start(text: str) -> int:
    """Where a message begins after its title; 0 if it has none."""
    title = regex.match(r"[^\n]{1,200}\n\s*\n\s*", text)
    return title.end() if title else 0


def lower_first(text: str) -> str:
    return text if regex.match(r"I\b|\p{Lu}{2}", text) else text[:1].lower() + text[1:]
