"""--dry-run: the plan of a scan and its likely cost. Nothing is downloaded, and no row is sent away."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import inf
from statistics import fmean
from typing import NoReturn

import numpy as np

from tipover.core.answers import ask
from tipover.core.classifier import Classifier, Scores
from tipover.core.errors import DataError
from tipover.core.hashing import stable_random
from tipover.core.meter import Meter, metering
from tipover.core.options import build
from tipover.core.records import ModelInput, Seed
from tipover.core.words import has_words
from tipover.data.options import DataOptions
from tipover.data.table import Table
from tipover.engine.estimating import NeedsHelper, likely_queries
from tipover.engine.options import SearchOptions
from tipover.engine.plan import Plan
from tipover.features.scan.planning import make_plan, make_toolkit
from tipover.features.shortcuts.search import FEWEST_ROWS
from tipover.features.shortcuts.step import allowance_after, is_wanted
from tipover.helpers import multilingual
from tipover.helpers.llm.protocol import Unasked
from tipover.helpers.options import HelperOptions
from tipover.helpers.toolkit import Toolkit
from tipover.models.estimator import EstimatorClassifier
from tipover.models.prompted import PromptedClassifier
from tipover.models.replies import SAMPLE_TEXTS
from tipover.runtime.clock import Stopwatch
from tipover.runtime.hub import WouldDownload, download_size, is_at_hand, no_downloads

_SAMPLE_ROWS, _TIMED_ROWS = 64, 16
_CHARACTERS_A_TOKEN, _TOKENS_A_REPLY = 4, 8
#: Of labelled rows, the share that a model about to ship is taken to get right.
_USUAL_ACCURACY = 0.86
#: Shortcuts use about this much of their allowance, and of it no more than so many queries for each row.
_SHORTCUTS_USE, _SHORTCUTS_A_ROW = 0.9, 6.5
#: What proposing and verifying take for a seed on one thread: with an operator that runs a model, and without.
_SECONDS_A_SEED = {True: 0.25, False: 0.03}


@dataclass(frozen=True)
class Forecast:
    """What `scan(..., dry_run=True)` returns: the plan, and the likely cost of the whole scan.

    `seconds` is None where the model could not be timed. `downloads` has the megabytes of each hub model that is not
    in the cache and may be needed, or None where the hub does not say.
    """

    model: str
    rows: int
    operators: tuple[str, ...]
    budget: int | None
    max_queries: int | None
    queries: int
    tokens: int
    seconds: float | None
    downloads: dict[str, int | None]
    #: The LLM that would write edits. Its calls and its time are not counted.
    llm: str | None
    #: Those that the dry run itself made.
    queries_made: int

    def __str__(self) -> str:
        budget = f"up to {self.budget} queries a seed" if self.budget else "every variant"
        cap = f", and never over {self.max_queries:,}" if self.max_queries else ""
        sizes = [f"{name} ({size:,} MB)" if size else name for name, size in self.downloads.items()]
        lines = {
            "Model": self.model,
            "Plan": f"{self.rows:,} rows, {budget}, with {', '.join(self.operators)}",
            "Queries": f"about {self.queries:,}{cap}",
            "Tokens": f"about {self.tokens:,}",
            "Downloads": f"as needed, {', '.join(sizes)}" if sizes else "none",
            "Time": "unknown" if self.seconds is None else f"roughly {max(1, round(self.seconds / 60)):,} min",
        } | ({"LLM": f"{self.llm}, whose calls and time come on top"} if self.llm else {})
        told = (f"{title + ':':<11}{line}" for title, line in lines.items())
        return "\n".join([*told, f"This dry run made {self.queries_made} queries, searched nothing and wrote nothing."])


class _Absent(Classifier):
    """In place of a hub model that is not in the cache."""

    labels = ()

    def __init__(self, name: str) -> None:
        self.name = name

    def logits(self, inputs: Sequence[ModelInput], *, exact: bool = False) -> Scores:
        return np.zeros((len(inputs), 0))

    def token_counts(self, seeds: Sequence[Seed]) -> list[int]:
        return [min(512, 2 + _tokens_in(seed.model_input())) for seed in seeds]


class _EmptyToolkit(Toolkit):
    def load(self, kind: object, name: str) -> NoReturn:
        raise NeedsHelper(name)


def forecast(model: object, table: Table, options: Mapping[str, object]) -> Forecast:
    run_seed, cap = build(DataOptions, options).seed, build(SearchOptions, options).max_queries
    distinct = {row.model_input(): row for row in table.rows() if isinstance(row, Seed) and has_words(row.text)}
    if not distinct:
        raise DataError(f"{table.name} has no row with words in it. See how it is read with `tipover data`.")
    sample = stable_random(run_seed, "forecast").sample(list(distinct.values()), min(_SAMPLE_ROWS, len(distinct)))
    helpers = {name: own for name, own in vars(build(HelperOptions, options)).items() if name.endswith("_model")}
    toolkit = make_toolkit({name: value for name, value in options.items() if name not in helpers}, _EmptyToolkit)
    toolkit.llm = Unasked("no LLM")
    with no_downloads(), metering(Meter()) as meter:
        try:
            plan, missing = make_plan(model, options, toolkit, run_seed), []
        except WouldDownload as absent:
            missing, alone = [str(absent)], {"explainer": "occlusion", "labels": None, "template": None}
            alone |= dict.fromkeys(("multi_label", "threshold", "max_tokens"))
            plan = make_plan(_Absent(str(absent)), {**options, **alone}, toolkit, run_seed)
        a_query = None if missing else _seconds_a_query(plan.classifier, sample)
    seeds = len(distinct) * fmean(1 if seed.label is None else _USUAL_ACCURACY for seed in sample)
    searched = len(distinct) + seeds * fmean(likely_queries(plan, sample, table.labels, table.language_of))
    probing = min(_SHORTCUTS_USE * allowance_after(searched, inf), _SHORTCUTS_A_ROW * len(distinct))
    queries = round(min(cap or inf, searched + probing * (is_wanted(options) and len(distinct) >= FEWEST_ROWS)))
    costly = any(operator.costly for operator in plan.operators)
    llm = toolkit.llm_options if any(operator.uses_llm for operator in plan.operators) else None
    judged = any(operator.needs_judges for operator in plan.operators)
    needed = [*helpers.values()] if judged else [helpers["embedding_model"]]
    if toolkit.is_multilingual:
        needed += [multilingual.EMBEDDING_MODEL, *[multilingual.NLI_MODEL, multilingual.FLUENCY_MODEL] * judged]
    missing += [name for name in (*needed, *([llm.llm] if llm and not llm.server else [])) if not is_at_hand(name)]
    return Forecast(
        model=plan.classifier.name,
        rows=len(distinct),
        operators=tuple(operator.name for operator in plan.operators),
        budget=plan.budget,
        max_queries=cap,
        queries=queries,
        tokens=round(queries * _tokens_a_query(plan, sample)),
        seconds=None if a_query is None else round(queries * a_query + seeds * _SECONDS_A_SEED[costly], 1),
        downloads={name: (size := download_size(name)) and round(size / 1e6) for name in missing},
        llm=llm.llm if llm else None,
        queries_made=round(meter.spent),
    )


def _seconds_a_query(classifier: Classifier, sample: Sequence[Seed]) -> float | None:
    """A model that is known to run here is timed on rows. Any other gets two fixed sentences."""
    if isinstance(classifier, EstimatorClassifier) or any(classifier.token_counts(sample)):
        ask(classifier, [sample[-1].model_input()])
        inputs = [seed.model_input() for seed in islice(sample, _TIMED_ROWS)]
    else:
        inputs = [text if sample[0].partner is None else (text, text) for text in SAMPLE_TEXTS]
    watch = Stopwatch()
    answered = any(not answer.error for answer in ask(classifier, inputs))
    return watch.seconds / len(inputs) if answered else None


def _tokens_a_query(plan: Plan, sample: Sequence[Seed]) -> float:
    """Read and written. A server has counted those of the prompt, with the fixed sentences in it."""
    if any(counts := plan.classifier.token_counts(sample)):
        return fmean(counts)
    around = 0.0
    if isinstance(model := plan.classifier, PromptedClassifier):
        read, written, calls = model.usage
        counted = (read + written) / max(1, calls) - fmean(map(_tokens_in, SAMPLE_TEXTS))
        around = (
            counted if read else sum(_tokens_in(message["content"]) for message in model.messages) + _TOKENS_A_REPLY
        )
    return around + fmean(_tokens_in(seed.model_input()) for seed in sample)


def _tokens_in(given: ModelInput) -> int:
    return len("".join(given)) // _CHARACTERS_A_TOKEN + 1
