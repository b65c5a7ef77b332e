"""From options to the parts of a scan."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from tipover.core.classifier import Classifier
from tipover.core.errors import OptionError
from tipover.core.events import log
from tipover.core.options import build, unknown_name
from tipover.core.relation import Relation
from tipover.engine.options import DEFAULT_BUDGET, SearchOptions
from tipover.engine.plan import Plan
from tipover.explain.registry import make_explainer
from tipover.gate.gate import Gate
from tipover.gate.own import custom_stage
from tipover.helpers.llm.options import LlmOptions
from tipover.helpers.options import HelperOptions
from tipover.helpers.toolkit import Toolkit
from tipover.lang.corpus import Corpus
from tipover.lang.protect import Protection
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions
from tipover.relations.choosing import choose_operators
from tipover.relations.options import GateOptions
from tipover.relations.presets import PRESETS, Preset
from tipover.relations.registry import RELATIONS
from tipover.runtime.hub import is_at_hand
from tipover.runtime.options import MachineOptions

FAILURES_PER_SEED = 3


def preset_of(options: Mapping[str, object]) -> Preset:
    return PRESETS[build(GateOptions, options).preset]


def with_corpus(options: Mapping[str, object], excerpts: Sequence[tuple[str, str]]) -> dict[str, object]:
    """What the data says of its languages travels with the options, so that every worker has it."""
    return {**options, "corpus": Corpus(excerpts)}


def make_toolkit(options: Mapping[str, object], kind: type[Toolkit] = Toolkit) -> Toolkit:
    exact = options.get("precision") == "exact"
    return kind(
        build(HelperOptions, options),
        build(LlmOptions, options),
        build(MachineOptions, options),
        fast=preset_of(options).fast and not exact,
        fast_llm=not exact,
        llm_is_named=bool(options.get("llm")),
        corpus=corpus if isinstance(corpus := options.get("corpus"), Corpus) else Corpus(),
    )


def missing_helpers(toolkit: Toolkit, *, told: str) -> list[str]:
    """Helper models load when first needed, so without this an offline user would learn of them one run at a time."""
    names = (name for field, name in vars(toolkit.options).items() if field.endswith("_model"))
    return [name for name in names if name not in told.split() and not is_at_hand(name)]


def make_gate(options: Mapping[str, object], toolkit: Toolkit, relations: Iterable[Relation] = ()) -> Gate:
    """It knows the rules of tipover's relations, and of the others that are given."""
    gate = preset_of(options).gate([*RELATIONS.values(), *relations], toolkit)
    return replace(gate, last=tuple(map(custom_stage, build(GateOptions, options).check)))


def make_plan(model: object, options: Mapping[str, object], toolkit: Toolkit, run_seed: int) -> Plan:
    """The model is loaded last, so that a wrong option is told at once."""
    search, preset = build(SearchOptions, options), preset_of(options)
    protection = Protection(search.protect, technical=preset.protects)
    explainer = make_explainer(search.explainer, search.gradient_steps)
    chosen = choose_operators(search.operator, preset, toolkit)
    if not chosen:
        raise OptionError("--operator names no operator that is on. Name one, or leave it out.")
    if toolkit.llm_is_named and not any(operator.uses_llm for operator in chosen):
        log.warning("--llm is not used: add --operator paraphrase, llm-ablate or llm-inject.")
    gate = make_gate(options, toolkit, chosen.values())
    classifier = load_classifier(model, build(ModelOptions, options))
    explainer.require(classifier)
    _check_expected_labels(chosen.values(), classifier)
    lends = (relation.lends for relation in chosen.values() if not relation.skips_gate)
    has_encoder = any("embeddings" in lent for lent in lends) and "embeddings" not in preset.spares
    return Plan(
        classifier=classifier,
        explainer=explainer,
        operators=tuple(chosen),
        relations={operator.name: relation for operator, relation in chosen.items()},
        gate=gate,
        protected_spans=protection,
        named_spans=Protection(search.protect, technical=False),
        detect_language=toolkit.language_of,
        language_pack=toolkit.pack,
        teach_witness=toolkit.teach_witness,
        judged_languages=None if preset.judges_any_language else toolkit.languages,
        budget=search.budget or (DEFAULT_BUDGET if preset.searches else None),
        failures_per_seed=FAILURES_PER_SEED if preset.searches else None,
        run_seed=run_seed,
        everyday=preset.searches if search.everyday is None else search.everyday,
        thorough=bool(options.get("thorough", True)) or not preset.searches,
        unpaired=rows if isinstance(rows := options.get("unpaired"), set) else (),
        take_requests=toolkit.take_requests,
        encoder_for=lambda language: toolkit.encoder.embed if has_encoder and language in toolkit.languages else None,
    )


def _check_expected_labels(relations: Iterable[Relation], classifier: Classifier) -> None:
    """A label that the model lacks is never less likely, so its expectation could not fail."""
    for label in filter(None, (relation.expect.label for relation in relations)):
        # A model that gives labels only shows just those that it has given.
        known = () if classifier.labels_only else classifier.labels
        if known and label.casefold() not in map(str.casefold, known):
            raise unknown_name("label", label, classifier.labels)
