"""From options to the parts of a scan."""

from collections.abc import Mapping
from dataclasses import replace

from tipover.core.errors import OptionError
from tipover.core.events import log
from tipover.core.options import build
from tipover.engine.options import DEFAULT_BUDGET, SearchOptions
from tipover.engine.plan import Plan
from tipover.explain.registry import make_explainer
from tipover.gate.custom import custom_stage
from tipover.gate.default import default_gate
from tipover.gate.gate import Gate
from tipover.gate.options import GateOptions
from tipover.helpers.llm.load import load_llm
from tipover.helpers.llm.options import LlmOptions
from tipover.helpers.options import HelperOptions
from tipover.helpers.toolkit import Toolkit
from tipover.lang.protect import Protection
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions
from tipover.relations.paper.gate import paper_gate
from tipover.relations.registry import DEFAULT_OPERATORS, PAPER_OPERATORS, make_operators
from tipover.runtime.hub import is_at_hand
from tipover.runtime.options import MachineOptions

FAILURES_PER_SEED = 3


def make_toolkit(options: Mapping[str, object]) -> Toolkit:
    """The paper's gate runs in float32, so that anyone who scores the same pairs gets the same numbers."""
    machine = build(MachineOptions, options)
    fast = build(GateOptions, options).preset != "paper" and options.get("precision") != "exact"
    return Toolkit(build(HelperOptions, options), device=machine.device, threads=machine.threads, fast=fast)


def missing_helpers(toolkit: Toolkit, *, told: str) -> list[str]:
    """Helper models load when first needed, so without this an offline user would learn of them one run at a time."""
    names = (name for field, name in vars(toolkit.options).items() if field.endswith("_model"))
    return [name for name in names if name not in told.split() and not is_at_hand(name)]


def make_gate(options: GateOptions, toolkit: Toolkit) -> Gate:
    gate = paper_gate(toolkit) if options.preset == "paper" else default_gate(toolkit)
    return replace(gate, stages=(*gate.stages, *map(custom_stage, options.check)))


def make_plan(model: object, options: Mapping[str, object], toolkit: Toolkit, run_seed: int) -> Plan:
    """The model is loaded last, so that a wrong option is told at once."""
    search, gating, loading = build(SearchOptions, options), build(GateOptions, options), build(ModelOptions, options)
    llm, paper = build(LlmOptions, options), gating.preset == "paper"
    protection = Protection(search.protect, technical=not paper)
    explainer, gate = make_explainer(search.explainer, search.gradient_steps), make_gate(gating, toolkit)
    usual: tuple[str, ...] = PAPER_OPERATORS if paper else DEFAULT_OPERATORS
    if options.get("llm") and not paper:
        usual = (*usual, "llm-ablate", "llm-inject")
    operators = make_operators(
        search.operator,
        usual,
        toolkit,
        lambda: load_llm(llm, device=loading.device, fast=loading.precision == "fast"),
    )
    if not operators:
        raise OptionError("--operator names no operator that is on. Name one, or leave it out.")
    if options.get("llm") and not any(operator.uses_llm for operator in operators):
        log.warning("--llm is not used: add --operator llm-ablate or --operator llm-inject.")
    classifier = load_classifier(model, loading)
    explainer.require(classifier)
    return Plan(
        classifier=classifier,
        explainer=explainer,
        operators=operators,
        gate=gate,
        protected_spans=protection,
        detect_language=toolkit.language_of,
        teach_witness=toolkit.teach_witness,
        judged_languages=None if paper else toolkit.languages,
        budget=search.budget or (None if paper else DEFAULT_BUDGET),
        failures_per_seed=None if paper else FAILURES_PER_SEED,
        run_seed=run_seed,
    )
