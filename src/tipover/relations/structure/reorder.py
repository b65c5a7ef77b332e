"""The same parts in another order, where the order says nothing."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.core.words import match_case
from tipover.lang.en import ENGLISH, english
from tipover.lang.en.clauses import AUXILIARY, WH_WORD, Clause, clauses
from tipover.lang.en.style import quotations, styled
from tipover.lang.en.thesaurus import leanings
from tipover.relations import genre
from tipover.relations.rule import RuleOperator

_PAIR = regex.compile(r"(?<![\w-])(?=([a-z-]{3,}) and ([a-z-]{3,})(?![\w-]))")
#: They open pairs whose order is fixed, or stress the second word: "nice and warm".
_FIXED_FIRST = frozenset({"nice", "good", "fine", "safe", "sick", "sweet", "pure", "plain", "tried", "bright", "neat"})
# "Although" and "but" are left alone: which of their clauses comes last is the verdict.
_CLAUSE = r"(?:i|you|we|it|my|the|there|someone)\b[^,;:.!?()\"]{10,}?"
_LEADING_CLAUSE = regex.compile(rf"(?i)(if|when|because) ({_CLAUSE}) ?, (?!then)([^,;:.!?()\"]{{8,}})")
_TRAILING_CLAUSE = regex.compile(rf"(?i)([^,;:.!?()\"]{{10,}}?) (if|when) ({_CLAUSE})")
#: With these, a clause belongs to one word, or there is a third.
_BINDS = regex.compile(
    r"(?i)\b(?:but|and|or|that|which|who|so|than|even|only|just|as|especially|except|like|know|knows|see|check|ask|asked"
    r"|wonder\w*|tell|told|sure|matter|mind|care|remember|remind|confirm|verify|say|said|think|understand|figure|out|time"
    r"|decide|choose|explain|doubt|day|from|since|about|idea|curious|love|hate|nice|great|good|better|until|before|after)\b"
)
_STANDS_FOR_A_NOUN = regex.compile(r"(?i)\b(?:it|its|this|these|those|he|she|him|his|her|they|them|their|one|there)\b")
_POINTS_BACK = regex.compile(
    r"(?i)\b(?:that|then|also|too|however|instead|but|so|again|same|such|here|above|below|following|first|next|now|other"
    r"|another|otherwise|still|yet|else|more)\b|^(?:and|or)\b|\b(?:why|how|when|where)\?"
)
_DESCRIPTION = regex.compile(r"The (\w+) (?:is|are|was|were) (?:\w+ )?\w+(?<!ed|ing)")


class Reorder(RuleOperator):
    name, relation, share = "reorder", "structure", 0.3
    languages, needs_judges = (ENGLISH.code,), True

    def moves(self, target: Target) -> list[Move]:
        sentences = [clause for clause in clauses(target.text, target.visible) if clause.opens_sentence]
        moves = [*_pairs(target), *filter(None, map(_moved_clause, sentences)), *_sentences(target, sentences)]
        quoted = quotations(target.text[: target.visible + 300])
        return [move for move in moves if not any(map(move.edits[-1].touches, quoted))]


def _pairs(target: Target) -> Iterator[Move]:
    """Two adjectives that both praise or both blame, with nothing beside them that belongs to one alone."""
    for match in _PAIR.finditer(target.text, 0, target.visible + 1):
        start, end = match.start(1), match.end(2)
        before, after = english.neighbours(target.text, start, end)
        said_of = before in english.COPULAS | {"both"} and not after
        before_a_noun = before in english.DETERMINERS and after and after not in english.FIXED_WORDS
        alike = leanings().get(match[1], "") == leanings().get(match[2])
        if (said_of or before_a_noun) and alike and _FIXED_FIRST.isdisjoint(match.groups()):
            swap = Edit(start, end, f"{match[2]} and {match[1]}")
            yield Move(english.mend_article(target.text, swap), match[1])


def _moved_clause(sentence: Clause) -> Move | None:
    """A pronoun must not come before the noun that it stands for."""
    words = sentence.words
    if _BINDS.search(words) or len(regex.findall(r"(?i)\b(?:if|when|because|while)\b", words)) != 1:
        return None
    if regex.search(rf"(?i)\w .*\b{WH_WORD}\b", regex.sub(r"(?i)\bwhen\b|.*, ", "", words)):
        return None
    if match := _LEADING_CLAUSE.fullmatch(words):
        first, moved = match[3], f"{match[3]} {match[1].lower()} {match[2]}"
    elif (match := _TRAILING_CLAUSE.fullmatch(words)) and _is_main_clause(sentence, match[1], match[3]):
        first, moved = match[3], f"{match[2]} {match[3]}{styled(',', sentence.text)} {english.lower_first(match[1])}"
    else:
        return None
    if _STANDS_FOR_A_NOUN.search(first):
        return None
    return Move((Edit(sentence.start, sentence.end, match_case(moved, words[0])),))


def _is_main_clause(sentence: Clause, main: str, other: str) -> bool:
    """Under a negation, "when" may belong to the verb alone. A run-on question is no part of the other clause."""
    whole = sentence.is_question or main.split()[0].lower() in english.SUBJECTS
    runs_on = regex.search(rf"(?i)\b{AUXILIARY} (?:i|you)\b|\w (?:it|i)\b", other)
    return whole and not runs_on and not any(map(english.is_negation, main.split()))


def _sentences(target: Target, sentences: list[Clause]) -> Iterator[Move]:
    """Two descriptions, or the two sentences of a request that tells and then asks. A story keeps its order."""
    text = target.text
    for one, other in pairwise(sentences):
        first, second = text[one.start : one.stop], text[other.start : other.stop]
        if not (one.mark and other.mark and first[0].isupper() and second[0].isupper()):
            continue
        if text[one.stop : other.start].strip(" ") or any(map(_POINTS_BACK.search, (first, second))):
            continue
        describe = _DESCRIPTION.fullmatch(one.words) and _DESCRIPTION.fullmatch(other.words)
        asks = other.is_question and len(second.split()) > 3 and first.startswith(("I ", "My ")) and one.mark == "."
        if (describe or (asks and len(sentences) == 2 and genre.is_one_line(target))) and not _STANDS_FOR_A_NOUN.search(
            second
        ):
            yield Move((Edit(one.start, other.stop, second + text[one.stop : other.start] + first),))
