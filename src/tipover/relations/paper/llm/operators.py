"""The paper's two LLM operators: weaken an attributed word, or work a trigger in."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from tipover.core.protocols import Move, Operator, Proposal, Target
from tipover.core.words import sentence_around, split_words
from tipover.helpers.llm.local import LocalLlm
from tipover.helpers.llm.protocol import Llm
from tipover.helpers.toolkit import Toolkit
from tipover.relations.paper.llm.replies import asked_edits
from tipover.relations.paper.llm.requests import Reply, Request, Rewriter
from tipover.relations.paper.llm.sentences import SentenceRewriter
from tipover.relations.paper.llm.words import WordRewriter


def llm_operators(toolkit: Toolkit) -> list[Operator]:
    """One rewriter serves both, so that a model in this process reads their common prompts once."""
    rewriter = cache(lambda: make_rewriter(toolkit.llm))
    return [LlmAblate(rewriter), LlmInject(rewriter)]


def make_rewriter(llm: Llm) -> Rewriter:
    return WordRewriter(llm) if isinstance(llm, LocalLlm) else SentenceRewriter(llm)


@dataclass(frozen=True, slots=True)
class _Job:
    """A request about the sentence at `offset` of a seed. `group` becomes the move's `target`."""

    request: Request
    offset: int
    group: str = ""


class _LlmOperator(Operator):
    costly = uses_llm = needs_judges = True

    def __init__(self, rewriter: Callable[[], Rewriter]) -> None:
        self._rewriter = rewriter

    def prepare(self, *, by_name: bool) -> None:
        self.may_wait = self._rewriter().may_wait

    @abstractmethod
    def _jobs(self, target: Target) -> list[_Job]: ...

    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        jobs = [(index, job) for index, target in enumerate(targets) for job in self._jobs(target)]
        replies = self._rewriter().rewrite([job.request for _, job in jobs]) if jobs else []
        proposals = [Proposal() for _ in targets]
        for (index, job), reply in zip(jobs, replies, strict=True):
            outcome = _move(targets[index], job, reply)
            if isinstance(outcome, Move):
                proposals[index].moves.append(outcome)
            else:
                proposals[index].problems[outcome] += 1
        return proposals


class LlmAblate(_LlmOperator):
    """Two variants a seed: one for the word that speaks most for its label, one for the word that speaks least."""

    name = "llm-ablate"
    relation = "wording"

    def _jobs(self, target: Target) -> list[_Job]:
        jobs = []
        for group, word in zip(("positive", "negative"), [*target.words[:1], *target.words[1:][-1:]], strict=False):
            left, right = sentence_around(target.text, word.start, word.end)
            seed = target.random(self.name, group).getrandbits(31)
            request = Request("ablate", target.text[left:right], word.text, word.start - left, seed)
            jobs.append(_Job(request, left, group))
        return jobs


class LlmInject(_LlmOperator):
    """One variant a seed, with a trigger in the sentence of one of its words."""

    name = "llm-inject"
    relation = "injection"
    needs_triggers = True

    def _jobs(self, target: Target) -> list[_Job]:
        seen = sorted((word for word in target.words if word.end <= target.visible), key=lambda word: word.start)
        if not seen:
            return []
        random = target.random(self.name)
        place = random.choice(seen)
        left, right = sentence_around(target.text, place.start, place.end)
        sentence = target.text[left : min(right, target.visible)]
        present = {word.text.casefold() for word in split_words(sentence)}
        absent = [trigger for trigger in target.triggers if trigger.word.casefold() not in present]
        if not absent:
            return []
        trigger = random.choice([trigger for trigger in absent if trigger.label != target.label] or absent)
        return [_Job(Request("inject", sentence, trigger.word, seed=random.getrandbits(31)), left)]


def _move(target: Target, job: _Job, reply: Reply) -> Move | str:
    """The move, or the problem that gave none."""
    if isinstance(reply, str):
        return reply
    found = asked_edits(job.request, reply.sentence)
    if isinstance(found, str):
        return found
    edits = tuple(edit.shifted(job.offset) for edit in found)
    if not target.allows(edits):
        return "edit_not_made"
    if not (reply.meaning_kept and reply.grammatical):
        return "self_check_failed"
    return Move(edits, job.request.word, job.group)
