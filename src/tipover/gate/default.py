"""The default gate: a rule of validity for each kind of edit. It never consults the model under test.

docs/benchmarks.md says which rows the limits were chosen on.
"""

from collections.abc import Callable
from functools import partial
from math import exp

from tipover.core.records import Variant
from tipover.gate.gate import Gate, Limit, Stage
from tipover.gate.kinds import Kind, kind_of
from tipover.gate.meaning import LocalContradiction, LocalEntailment
from tipover.gate.naturalness import Surprise
from tipover.gate.slip import OneSlip
from tipover.gate.surface import Placeholders, Surface, garbled_placeholders
from tipover.gate.witness import LabelWitness
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en.english import is_message

_SURFACE_LIMITS = (
    Limit("negations", "a negation was added or removed", at_most=0),
    Limit("contrasts", "a contrast such as 'but' was added or removed", at_most=0),
    Limit("numbers", "a number changed", at_most=0),
    Limit("code", "code or an address changed", at_most=0),
    Limit("debris", "a word is doubled or garbled", at_most=0),
)
_MEANING, _READS_WORSE = "the meaning changed", "it reads worse"
_NO_WITNESS = "an independent model does not read the label in it"
_EXAMPLES_TO_DOUBT = 20
#: How readily a reader accepts each kind, before its scores are known.
_TRUST: dict[Kind, float] = {
    "synonym": 1.0, "typing": 0.9, "rewrite": 0.9, "frame": 0.8, "typo": 0.8, "tag": 0.8, "name": 0.8,
}  # fmt: skip


def default_gate(toolkit: Toolkit) -> Gate:
    surprise = Surprise(toolkit)
    stages = (
        Stage(
            OneSlip(toolkit.language_of),
            (Limit("one_slip", "it is not one slip, or it spells a word", above=0),),
            _for("typo"),
        ),
        Stage(LabelWitness(toolkit), (Limit("witness", _NO_WITNESS, above=0),), partial(_needs_witness, toolkit)),
        Stage(Surface(), _SURFACE_LIMITS, _for("rewrite", "synonym")),
        Stage(
            Placeholders(),
            (Limit("placeholders", "a placeholder, id or price changed", at_most=0),),
            lambda variant: bool(garbled_placeholders(variant)),
        ),
        Stage(surprise, (Limit("surprise", _READS_WORSE, at_most=5),), _for("rewrite")),
        Stage(LocalEntailment(toolkit), (Limit("entailment", _MEANING, above=0.5),), _for("rewrite")),
        Stage(
            surprise,
            (Limit("surprise", _READS_WORSE, at_most=8), Limit("misfit", "what follows no longer fits", at_most=4)),
            _for("synonym"),
        ),
        Stage(LocalContradiction(toolkit), (Limit("contradiction", _MEANING, at_most=0.5),), _for("synonym")),
    )
    return Gate(stages, _credibility)


def _for(*kinds: Kind) -> Callable[[Variant], bool]:
    return lambda variant: kind_of(variant) in kinds


def _needs_witness(toolkit: Toolkit, variant: Variant) -> bool:
    """A tag or a name may be what carries the label.

    So may a maintainer's knowledge: a ticket's label often can't be read from its text, and then a flip is no bug.
    """
    if kind_of(variant) in ("tag", "name"):
        return True
    return toolkit.examples_of(variant.label) >= _EXAMPLES_TO_DOUBT and is_message(variant.original[:2000])


def _credibility(variant: Variant, scores: dict[str, float]) -> float:
    naturalness = exp(-max(0.0, scores.get("surprise", 0.0)) / 20)
    meaning = 0.5 + 0.5 * scores.get("entailment", 1 - scores.get("contradiction", 0.0))
    return _TRUST[kind_of(variant)] * naturalness * meaning * 0.96 ** min(3, len(variant.edits) - 1)
