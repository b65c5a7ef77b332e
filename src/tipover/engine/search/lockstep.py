"""Runs many searches side by side, so that their questions reach each model in large batches."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, get_args

from tipover.core.answers import ask
from tipover.core.classifier import Classifier
from tipover.core.meter import metering
from tipover.core.protocols import Move, Operator, Target
from tipover.core.records import Answer, ModelInput, Variant
from tipover.gate.gate import Gate

#: In reduced precision; exactly; or exactly and with no other text in the batch. The cheapest is first.
Manner = Literal["screened", "exact", "alone"]


@dataclass(frozen=True, slots=True)
class Ask:
    """Answered with an Answer for each input, holding the margin of the target's label."""

    target: Target
    inputs: list[ModelInput]
    manner: Manner = "screened"
    #: The part of a query that each input counts for.
    price: float = 1.0


@dataclass(frozen=True, slots=True)
class Verify:
    """Answered with a Judgement for each variant."""

    variants: list[Variant]


@dataclass(frozen=True, slots=True)
class Refine:
    """Answered with the operator's second Proposal for the target."""

    operator: Operator
    target: Target
    closest: list[Move]


Request = Ask | Verify | Refine
Steps = Generator[Request, list[Any], None]


def run_in_lockstep(searches: Iterable[Steps], classifier: Classifier, gate: Gate) -> None:
    """The searches are all of one operator."""
    waiting: dict[Steps, Request] = {}

    def advance(search: Steps, replies: Any) -> None:
        try:
            waiting[search] = search.send(replies)
        except StopIteration:
            waiting.pop(search, None)

    for search in searches:
        advance(search, None)
    while waiting:
        # The cheapest kind goes first, while the dearer ones gather company.
        kind = min(map(_kind, waiting.values()))
        batch = [(search, request) for search, request in waiting.items() if _kind(request) == kind]
        replies = iter(_serve([request for _, request in batch], classifier, gate))
        for search, request in batch:
            advance(search, list(islice(replies, _size(request))))


def _size(request: Request) -> int:
    if isinstance(request, Refine):
        return 1
    return len(request.inputs if isinstance(request, Ask) else request.variants)


def _kind(request: Request) -> int:
    manners = get_args(Manner)
    return manners.index(request.manner) if isinstance(request, Ask) else len(manners) + isinstance(request, Verify)


def _serve(requests: list[Request], classifier: Classifier, gate: Gate) -> list[Any]:
    if asks := [request for request in requests if isinstance(request, Ask)]:
        jobs, manner = [(request.target, text) for request in asks for text in request.inputs], asks[0].manner
        batches = [[job] for job in jobs] if manner == "alone" else [jobs]
        prices = {text: request.price for request in asks if request.price < 1 for text in request.inputs}
        with metering(afresh=manner == "alone", prices=prices):
            return [answer for batch in batches for answer in _answer(classifier, batch, exact=manner != "screened")]
    if refines := [request for request in requests if isinstance(request, Refine)]:
        return refines[0].operator.refine([own.target for own in refines], [own.closest for own in refines])
    return gate.judge([variant for request in requests if isinstance(request, Verify) for variant in request.variants])


def _answer(classifier: Classifier, jobs: list[tuple[Target, ModelInput]], *, exact: bool) -> list[Answer]:
    labels, originals = [target.label for target, _ in jobs], [target.seed.model_input() for target, _ in jobs]
    return ask(classifier, [text for _, text in jobs], labels, exact=exact, originals=originals)
