"""What explainers, operators and checks are given and give back. All work on batches."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from random import Random
from typing import Protocol, runtime_checkable

from tipover.core.classifier import Classifier
from tipover.core.edits import Edit
from tipover.core.hashing import stable_random
from tipover.core.language import UNDETERMINED, UNKNOWN_LANGUAGE, Language
from tipover.core.records import Attribution, Seed, SeedReadings, Trigger, Variant
from tipover.core.words import Span, Word


@dataclass(frozen=True, slots=True)
class Question:
    """Which of `words` make the model give `label` to `seed`? Answer within `max_queries`, if that is set."""

    seed: Seed
    label: str
    words: tuple[Word, ...]
    max_queries: int | None = None
    run_seed: int = 0
    language: Language = UNKNOWN_LANGUAGE


@runtime_checkable
class Explainer(Protocol):
    name: str

    def require(self, classifier: Classifier) -> None:
        """Raises an OptionError that names a working explainer if the model lacks what this one needs."""

    def explain(self, classifier: Classifier, questions: Sequence[Question]) -> list[Attribution]:
        """One attribution per question, over exactly its words."""


@dataclass(frozen=True, slots=True)
class Target:
    """A seed as an operator sees it. `words` are the ones it may edit, those that the model leans on most first."""

    seed: Seed
    label: str
    words: tuple[Word, ...]
    visible: int
    protected: tuple[Span, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    language: str = UNDETERMINED
    run_seed: int = 0
    #: The Language of that code.
    pack: Language = UNKNOWN_LANGUAGE
    #: The names of the task's labels, the data's and the model's.
    labels: tuple[str, ...] = ()
    #: How many variants of it the operator can have answered.
    queries: float = inf
    #: What its operator `suspects` after the earlier seeds.
    suspects: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.seed.text

    def random(self, *purpose: object) -> Random:
        """The same stream for the same run seed, row and purpose, whatever else is scanned."""
        return stable_random(self.run_seed, self.seed.row, *purpose)

    def strongest_word_lost(self, edits: Sequence[Edit]) -> str:
        """Of the words that the edits take out and don't put back, the one that the model leans on most."""
        written = {word.text.casefold() for edit in edits for word in self.pack.words(edit.replacement)}
        edited = (word.text for word in self.words if any(word.touches((edit.start, edit.end)) for edit in edits))
        return next((word for word in edited if word.casefold() not in written | self.pack.function_words), "")

    def allows(self, edits: Sequence[Edit]) -> bool:
        seen = any(edit.start <= self.visible for edit in edits)
        return seen and not any(edit.touches(span) for edit in edits for span in self.protected)


@dataclass(frozen=True, slots=True)
class Move:
    """One change, which the search takes whole or not at all. It may need several edits: "a" and its noun.

    `word` is the word aimed at or put in; `target` names a group that the summary counts apart. `evidence`
    names what vouches for it, such as a thesaurus. A relation's rule may ask for that before it checks less.
    `tags` are kept with its answer, if its operator `measures`.
    """

    edits: tuple[Edit, ...]
    word: str = ""
    target: str = ""
    evidence: frozenset[str] = frozenset()
    tags: tuple[str, ...] = ()


#: The problem of an operator that can't edit most of a text. Its few variants don't count as a test of that seed.
OUT_OF_REACH = "out_of_reach"
#: The problem of an operator, or the score of a check, whose LLM has not replied yet. The seed is searched again later.
WAITING = "waiting"
#: The problem of an operator that makes no moves, since its LLM failed on cases with known answers.
UNFIT_LLM = "unfit_llm"


@dataclass(slots=True)
class Proposal:
    """Moves for one seed, the most promising first. `problems` counts what gave none, such as an LLM's refusals."""

    moves: list[Move] = field(default_factory=list)
    problems: Counter[str] = field(default_factory=Counter)


class Operator(ABC):
    """Proposes moves. The search queries, combines and verifies them."""

    name: str
    relation: str
    #: How many of its moves may be combined in one variant.
    max_moves: int = 1
    #: Its part of a seed's budget, relative to the other operators'. What it leaves goes to later ones.
    share: float = 1.0
    #: How many of its moves are tried before the search may give up on a seed that they leave unshaken.
    first_look: int = 8
    #: Whether a move's last edit swaps words for others. A search may then rank moves by those words alone.
    swaps_words: bool = False
    #: Whether its moves depend on the order of the target's words. For the everyday rate it then proposes once more.
    guided: bool = True
    #: Whether it goes through all seeds before any other starts, since it finds the most for its cost.
    leads: bool = False
    #: Whether it leaves every word as it is. Its variants alone don't test a seed that the others could not edit.
    superficial: bool = False
    #: Costly operators run after the cheap ones have been through all seeds.
    costly: bool = False
    #: The codes of the languages that it is written for. None stands for all.
    languages: tuple[str, ...] | None = None
    #: Whether it keeps to the languages that the helper models can judge.
    needs_judges: bool = False
    needs_triggers: bool = False
    uses_llm: bool = False
    #: Whether each move is a whole rewrite. The search then cuts a flip down to some of its edits, and may `refine`.
    rewrites: bool = False
    #: Whether its replies may come in a later sitting. It then runs last, so that no other work is done twice.
    may_wait: bool = False
    #: Whether all its moves are asked, and their answers kept for its relation to `measure`. It must keep to the
    #: target's `queries`. They come on top of the budget, so that the other operators find what they would without it.
    measures: bool = False

    def prepare(self, *, by_name: bool) -> None:  # noqa: B027
        """Called before the first query if it is chosen, so that it can say at once what it lacks.

        It was chosen `by_name`, or else as one of a set.
        """

    def refine(self, targets: Sequence[Target], closest: Sequence[Sequence[Move]]) -> list[Proposal]:
        """A second round for targets that held, given each one's moves that came `closest` to flipping it."""
        return [Proposal() for _ in targets]

    def shortlist(self, moves: Sequence[Move], flipped: Sequence[bool]) -> Sequence[int]:
        """For an operator that `measures`: the moves whose flips may be failures, the most telling first."""
        return range(len(moves))

    def suspects(self, seeds: Iterable[SeedReadings]) -> tuple[str, ...]:
        """For an operator that `measures`: the tags that later seeds should be spent on, after the first `seeds`."""
        return ()

    def follow_up(self, target: Target, failure: Sequence[Edit]) -> Mapping[tuple[str, ...], str]:
        """Texts to ask about after a failure, by their tags. The answers are kept for its relation to `measure`."""
        return {}

    @abstractmethod
    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        """One proposal per target."""


@runtime_checkable
class Check(Protocol):
    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        """Named scores for each variant. The gate refuses a variant whose score is missing or NaN."""
