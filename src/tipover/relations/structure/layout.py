"""The same parts in another order, or with what people put around a message."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.core.words import match_case, split_sentences
from tipover.lang.en import ENGLISH, english, frames
from tipover.lang.en.thesaurus import known_classes
from tipover.relations.genre import reads_as_message
from tipover.relations.rule import RuleOperator

_PAIR = regex.compile(r"(?<![\w-])(?=([a-z-]{3,}) and ([a-z-]{3,})(?![\w-]))")
# "Although" and "but" are left alone: which of their clauses comes last is the verdict.
_LEADING_CLAUSE = regex.compile(
    r"(?i)(if|when|because) ([^,;:.!?\n]{8,}?) ?, (?!then|and|but|or)([^,;:.!?\n]{8,}?)(?= ?[.!]?\Z)"
)
_TRAILING_CLAUSE = regex.compile(
    r"([^,;:.!?\n]{12,}?)(?<!even|only|as|not|just|especially) (when|because) (?!of)([^,;:.!?\n]{8,}?)(?= ?[.!]?\Z)"
)
_POINTS_BACK = regex.compile(
    r"(?i)\b(?:it|its|this|that|these|those|he|she|his|her|they|them|their|then|also|too|however|instead|but|so|again"
    r"|same|such|here|there|above|below|following|first|next|now|other|otherwise|still|yet)\b|^(?:and|or)\b"
)


class Reorder(RuleOperator):
    name, relation, share = "reorder", "structure", 0.5
    languages, needs_judges = (ENGLISH.code,), True

    def moves(self, target: Target) -> list[Move]:
        return [*_pairs(target), *_clauses(target), *_sentences(target)]


class Framing(RuleOperator):
    """A greeting, a signature or a quoted reply, for texts that read as messages."""

    name, relation, max_moves = "framing", "structure", 2
    languages, needs_judges = (ENGLISH.code,), True

    def moves(self, target: Target) -> list[Move]:
        text = target.text
        if not reads_as_message(target):
            return []
        body = english.body_start(text)
        greeted = regex.match(r"(?i)\s*(?:hi|hello|hey|dear|good \w+)\b", text[body : body + 30])
        edits = [] if greeted else [Edit(body, body, greeting) for greeting in frames.GREETINGS]
        if not regex.search(r"(?i)thank|regards|cheers", text[-80:]):
            edits += [Edit(len(text), len(text), ending) for ending in (*frames.SIGNATURES, *frames.QUOTED_REPLIES)]
        return [Move((edit,), edit.replacement.strip()) for edit in edits]


def _pairs(target: Target) -> Iterator[Move]:
    """Two adjectives joined by "and", with nothing before the first that belongs to it alone."""
    for match in _PAIR.finditer(target.text, 0, target.visible + 1):
        start, end = match.start(1), match.end(2)
        before, after = english.neighbours(target.text, start, end)
        free = before in english.COPULAS | english.DETERMINERS | {"both", ""} and after not in english.FUNCTION_WORDS
        if free and all("ADJ" in known_classes(w) and w not in english.FUNCTION_WORDS for w in match.groups()):
            swap = Edit(start, end, f"{match[2]} and {match[1]}")
            yield Move(english.mend_article(target.text, swap), match[1])


def _clauses(target: Target) -> Iterator[Move]:
    for start, end in split_sentences(target.text[: target.visible + 1]):
        sentence = target.text[start:end]
        if len(sentence) > 300 or regex.search(r"(?i)\b(?:but|and|or|that|which|who|so)\b", sentence):
            continue
        if match := _LEADING_CLAUSE.match(sentence):
            moved = f"{match_case(match[3], sentence[:1])} {match[1].lower()} {match[2]}"
        elif (match := _TRAILING_CLAUSE.match(sentence)) and sentence.split()[0].lower() in english.SUBJECTS:
            moved = f"{match_case(match[2], sentence[:1])} {match[3]}, {english.lower_first(match[1])}"
        else:
            continue
        yield Move((Edit(start, start + match.end(), moved),))


def _sentences(target: Target) -> Iterator[Move]:
    """Neighbours in one paragraph, when neither points at anything outside itself."""
    text = target.text
    for (start, middle), (resume, end) in pairwise(split_sentences(text[: target.visible + 1])):
        first, second = text[start:middle], text[resume:end]
        whole = all(part[-1] in ".!" and part[0].isupper() and len(part.split()) > 3 for part in (first, second))
        if whole and text[middle:resume] == " " and not any(map(_POINTS_BACK.search, (first, second))):
            yield Move((Edit(start, end, f"{second} {first}"),))
