"""`paraphrase`: which part of a text is rewritten, without which words, and what is made of the replies."""

from collections.abc import Sequence

import regex

from tipover.core.edits import apply_edits, diff_edits
from tipover.core.errors import ModelError
from tipover.core.events import log
from tipover.core.language import Language
from tipover.core.protocols import UNFIT_LLM, WAITING, Move, Operator, Proposal, Target
from tipover.core.words import Span, Word, sentence_around, spaced_out
from tipover.helpers.llm.asking import ask_llm
from tipover.helpers.llm.schemas import Json
from tipover.helpers.toolkit import Toolkit
from tipover.lang.spelling import is_english_term
from tipover.relations.wording.paraphrase.fitness import Fitness, try_llm
from tipover.relations.wording.paraphrase.keeping import losses, names
from tipover.relations.wording.paraphrase.rule import WRITTEN_ANEW
from tipover.relations.wording.paraphrase.writing import WRITING

#: A text of one line and up to this length is rewritten whole. Of any other, only the deciding sentence.
_SHORT_TEXT = 240
_WORDS_TO_AVOID, _WORDS_TO_AVOID_LATER = 3, 4
#: What opens a line of Markdown, or tags it, is no part of its sentence.
_OPENING = regex.compile(r"(?:[#>*+-]++ |\d++\. |\[[^\]\n]{0,30}\]:? ?)*+")
_CLITIC = r"(?i:n't\b|'(?:s|re|ve|ll|d|m)\b)"
_SPACED_OUT = regex.compile(rf"\w (?:[,.](?!\S)|{_CLITIC})")
_SPACED_HAN = regex.compile(r"(?<=\p{Han}) \p{Han}")


class Paraphrase(Operator):
    name, relation, share = "paraphrase", "wording", 6.0
    costly = uses_llm = rewrites = True

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit, self._required = toolkit, True
        self._fitness: Fitness | None = None

    def prepare(self, *, by_name: bool) -> None:
        self._required, self.may_wait = by_name, self._toolkit.llm.may_wait

    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        fit = self.llm_is_fit()
        if fit is False:
            return [_no_moves(UNFIT_LLM) for _ in targets]
        # While its fitness waits for a reply, these are asked too, which spares a round.
        proposals = self._write(targets, [[] for _ in targets])
        return proposals if fit else [_no_moves(WAITING) for _ in targets]

    def refine(self, targets: Sequence[Target], closest: Sequence[Sequence[Move]]) -> list[Proposal]:
        return self._write(targets, closest)

    def llm_is_fit(self) -> bool | None:
        llm = self._toolkit.llm
        tried = self._fitness is not None
        if (fitness := self._fitness or try_llm(llm)) is None:
            return None
        self._fitness = fitness
        if not fitness.is_fit:
            why = f"{llm.name} is not fit to paraphrase: on cases with known answers, {fitness}."
            if self._required:
                raise ModelError(f"{why} Choose a more capable --llm, or leave --operator {self.name} out.")
            if not tried:
                log.warning("%s The scan goes on without %s.", why, self.name)
        return fitness.is_fit

    def question(self, target: Target, span: Span, closest: Sequence[Move]) -> Json:
        passage = target.text[slice(*span)]
        kept = names(passage, target.pack)
        words = (word.text for word in _telling(target) if word.touches(span) and word.text not in kept)
        words = (word for word in words if not is_english_term(word, passage, target.pack))
        avoid = list(dict.fromkeys(words))[: _WORDS_TO_AVOID_LATER if closest else _WORDS_TO_AVOID]
        earlier = [apply_edits(passage, [edit.shifted(-span[0]) for edit in move.edits]) for move in closest]
        return {"text": passage, "avoid": avoid} | ({"build_on": earlier} if earlier else {})

    def _write(self, targets: Sequence[Target], closest: Sequence[Sequence[Move]]) -> list[Proposal]:
        spans = {i: span for i, target in enumerate(targets) if (span := _passage(target))}
        questions = [self.question(targets[i], span, closest[i]) for i, span in spans.items()]
        answers = ask_llm(self._toolkit.llm, WRITING, questions, targets[0].run_seed) if questions else []
        proposals = [Proposal() for _ in targets]
        for (i, span), answer in zip(spans.items(), answers, strict=True):
            proposals[i] = _no_moves(answer) if isinstance(answer, str) else _proposal(targets[i], span, answer)
        return proposals


def _no_moves(problem: str) -> Proposal:
    proposal = Proposal()
    proposal.problems[problem] += 1
    return proposal


def _telling(target: Target) -> list[Word]:
    """The words that can be said in another way, the strongest first."""
    language = target.pack
    plain = (word for word in target.words if word.text.lower() not in language.function_words | language.connectives)
    return [
        word for word in plain if regex.fullmatch(r"[\p{L}\p{M}-]+", word.text) and not language.is_negation(word.text)
    ]


def _passage(target: Target) -> Span | None:
    text, words = target.text, _telling(target) or target.words
    if not words:
        return None
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if end > min(_SHORT_TEXT, target.visible) or "\n" in text[start:end]:
        start, end = sentence_around(text, words[0].start, words[0].end)
    opening = _OPENING.match(text, start, end)
    return opening.end() if opening and opening.end() <= words[0].start else start, end


def _proposal(target: Target, span: Span, versions: list[str]) -> Proposal:
    """A version that rules can tell from its text is not worth a query."""
    passage, proposal = target.text[slice(*span)], Proposal()
    for version in dict.fromkeys(_typed_like(passage, version, target.pack) for version in versions):
        edits = tuple(edit.shifted(span[0]) for edit in diff_edits(passage, version))
        if not target.allows(edits):
            proposal.problems["edit_not_made"] += 1
        elif any(losses(passage, version, target.pack).values()):
            proposal.problems["not_kept"] += 1
        else:
            proposal.moves.append(Move(edits, target.strongest_word_lost(edits), evidence=WRITTEN_ANEW))
    return proposal


def _typed_like(passage: str, version: str, language: Language) -> str:
    """An LLM tidies case and spacing. A flip that this caused would be no failure of wording."""
    version = regex.sub(r"\s*\n\s*", " ", version)
    if "’" not in passage:
        version = version.replace("’", "'")
    if passage.islower():
        version = language.lower(version)
    if _SPACED_OUT.search(passage):
        version = regex.sub(rf"(?<=\w)(?=[,.;:!?](?!\S)|{_CLITIC})", " ", version)
    if len(_SPACED_HAN.findall(passage)) > 1 and not _SPACED_HAN.search(version):
        version = " ".join(spaced_out(version).split())
    if regex.search(r"[\p{L}\p{N}\p{M}]\Z", passage):
        version = regex.sub(r"(?<=\w) ?[.。।？]\Z", "", version)
    return version
