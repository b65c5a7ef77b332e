# scripts/reference.py writes this file from the options' declarations.

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, overload

from tipover.core.classifier import Classifier as Classifier
from tipover.core.edits import Edit as Edit
from tipover.core.errors import TipoverError as TipoverError
from tipover.core.errors import TooLittleEvidence as TooLittleEvidence
from tipover.core.errors import WaitingForReplies as WaitingForReplies
from tipover.core.expectations import Expectation as Expectation
from tipover.core.expectations import becomes as becomes
from tipover.core.expectations import different as different
from tipover.core.expectations import not_less as not_less
from tipover.core.expectations import same as same
from tipover.core.language import Language as Language
from tipover.core.protocols import Move as Move
from tipover.core.protocols import Operator as Operator
from tipover.core.protocols import Proposal as Proposal
from tipover.core.protocols import Target as Target
from tipover.core.records import Answer as Answer
from tipover.core.records import Failure as Failure
from tipover.core.records import Judgement as Judgement
from tipover.core.relation import Relation as Relation
from tipover.features.explain.explain import Explanation
from tipover.features.guard.comparison import Comparison
from tipover.features.guard.freeze import make_suite as make_suite
from tipover.features.guard.outcomes import Replay
from tipover.features.repair.repair import Repair
from tipover.features.report import write_report as write_report
from tipover.features.review.review import export_review as export_review
from tipover.features.review.review import import_review as import_review
from tipover.features.review.review import review_agreement as review_agreement
from tipover.features.scan.concluding import LimitExceeded as LimitExceeded
from tipover.features.scan.forecast import Forecast as Forecast
from tipover.features.scan.normalising import normalise as normalise
from tipover.features.scan.run import Run as Run
from tipover.features.scan.run import load_run as load_run
from tipover.features.study.calibrate import calibrate as calibrate
from tipover.features.study.running import Study
from tipover.features.study.stats import stats as stats
from tipover.features.train.train import Training
from tipover.relations.custom import operator as operator

def compare(
    old: object,
    new: object,
    data: object,
    out: str | PathLike[str] | None = None,
    *,
    markdown: str | PathLike[str] | None = None,
    by: Sequence[str] | str = (),
    thorough: bool = False,
    old_label_map: dict[str, str] | str | None = None,
    new_label_map: dict[str, str] | str | None = None,
    old_template: str | PathLike[str] | None = None,
    new_template: str | PathLike[str] | None = None,
    old_model_url: str | None = None,
    new_model_url: str | None = None,
    progress: bool = True,
    explainer: object = "occlusion",
    gradient_steps: int | None = None,
    operator: object = (),
    from_label: str | Sequence[str] = (),
    to_label: str | Sequence[str] = (),
    budget: int | None = None,
    max_queries: int | None = None,
    max_minutes: float | None = None,
    protect: str | Sequence[str] = (),
    shortcuts: bool | None = None,
    everyday: bool | None = None,
    remedies: bool | None = None,
    preset: Literal["default", "paper"] = "default",
    check: object = (),
    text: str | Sequence[str] = (),
    label: str | PathLike[str] | None = None,
    no_label: bool = False,
    label_map: Mapping[Any, Any] | str | None = None,
    pair: str | PathLike[str] | None = None,
    pair_first: bool = False,
    limit: int | None = None,
    max_characters: int | None = None,
    seed: int = 0,
    format: Literal["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines", "fasttext"] | None = None,
    separator: str | PathLike[str] | None = None,
    quoting: Literal["double", "single", "backslash", "none"] | None = None,
    encoding: str | PathLike[str] | None = None,
    header: int | None = None,
    sheet: str | PathLike[str] | None = None,
    split: str | PathLike[str] | None = None,
    subset: str | PathLike[str] | None = None,
    labels: str | Sequence[str] = (),
    template: str | PathLike[str] | None = None,
    model_url: str | PathLike[str] | None = None,
    free_replies: bool = False,
    chat: bool = False,
    multi_label: bool = False,
    threshold: float | None = None,
    max_tokens: int | None = None,
    trust_remote_code: bool = False,
    precision: Literal["fast", "exact"] = "fast",
    device: str | PathLike[str] = "auto",
    threads: int | None = None,
    concurrency: int = 4,
    timeout: float = 60.0,
    llm: str | PathLike[str] = "HuggingFaceTB/SmolLM2-360M-Instruct",
    llm_url: str | PathLike[str] | None = None,
    llm_temperature: float | None = None,
    llm_timeout: float = 300.0,
    llm_concurrency: int = 1,
    llm_cache: str | PathLike[str] | None = None,
    nli_model: str | PathLike[str] = "cross-encoder/nli-deberta-v3-small",
    fluency_model: str | PathLike[str] = "openai-community/gpt2",
    mask_model: str | PathLike[str] = "FacebookAI/roberta-base",
    ner_model: str | PathLike[str] = "dslim/distilbert-NER",
    embedding_model: str | PathLike[str] = "sentence-transformers/all-MiniLM-L6-v2",
    helper_language: str | Sequence[str] = (),
    language: str | PathLike[str] | None = None,
    language_pack: object = (),
    ray: str | PathLike[str] | None = None,
    ray_workers: int | None = None,
    ray_gpus: float | None = None,
) -> Comparison:
    """Scans both models with the same `options`, which are those of `scan`, and pairs the results row by row.

    Only what the verdict needs is searched, unless it is to be `thorough`. `by` names columns to give figures by.
    `out` gets report.html, comparison.json and both runs, as old/ and new/. Calling it again with that `out` resumes.
    Where there can be no verdict it raises TooLittleEvidence, whose `result` is the comparison.
    """

def explain_text(
    model: object,
    text: str,
    *,
    explainer: object = "occlusion",
    pair: str | None = None,
    labels: str | Sequence[str] = (),
    template: str | PathLike[str] | None = None,
    model_url: str | PathLike[str] | None = None,
    free_replies: bool = False,
    chat: bool = False,
    multi_label: bool = False,
    threshold: float | None = None,
    max_tokens: int | None = None,
    trust_remote_code: bool = False,
    precision: Literal["fast", "exact"] = "exact",
    device: str | PathLike[str] = "auto",
    threads: int | None = None,
    concurrency: int = 4,
    timeout: float = 60.0,
) -> Explanation:
    """Which words of `text` the model leans on. `pair` is a second sentence; `options` are those of `load_model`."""

def load_model(
    model: object,
    *,
    labels: str | Sequence[str] = (),
    template: str | PathLike[str] | None = None,
    model_url: str | PathLike[str] | None = None,
    free_replies: bool = False,
    chat: bool = False,
    multi_label: bool = False,
    threshold: float | None = None,
    max_tokens: int | None = None,
    trust_remote_code: bool = False,
    precision: Literal["fast", "exact"] = "fast",
    device: str | PathLike[str] = "auto",
    threads: int | None = None,
    concurrency: int = 4,
    timeout: float = 60.0,
) -> Classifier:
    """From a hub name, folder, file or address, or from a loaded model, pipeline, estimator or function.

    `precision="fast"` is the default and the path that the search uses; `"exact"` is the model's own answer.
    """

def repair(
    model: object,
    data: object,
    out: str | PathLike[str],
    *,
    progress: bool = True,
    rounds: int = 1,
    scan_rows: int = 100,
    variants: int | None = None,
    drill_steps: int | None = None,
    dev: object = None,
    dev_rows: int = 200,
    max_accuracy_loss: float = 0.01,
    export: str | PathLike[str] | None = None,
    epochs: float | None = None,
    steps: int | None = None,
    learning_rate: float = 3e-05,
    batch_size: int = 16,
    explainer: object = "occlusion",
    gradient_steps: int | None = None,
    operator: object = (),
    from_label: str | Sequence[str] = (),
    to_label: str | Sequence[str] = (),
    budget: int | None = None,
    max_queries: int | None = None,
    max_minutes: float | None = None,
    protect: str | Sequence[str] = (),
    shortcuts: bool | None = None,
    everyday: bool | None = None,
    remedies: bool | None = None,
    preset: Literal["default", "paper"] = "default",
    check: object = (),
    text: str | Sequence[str] = (),
    label: str | PathLike[str] | None = None,
    no_label: bool = False,
    label_map: Mapping[Any, Any] | str | None = None,
    pair: str | PathLike[str] | None = None,
    pair_first: bool = False,
    limit: int | None = None,
    max_characters: int | None = None,
    seed: int = 0,
    format: Literal["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines", "fasttext"] | None = None,
    separator: str | PathLike[str] | None = None,
    quoting: Literal["double", "single", "backslash", "none"] | None = None,
    encoding: str | PathLike[str] | None = None,
    header: int | None = None,
    sheet: str | PathLike[str] | None = None,
    split: str | PathLike[str] | None = None,
    subset: str | PathLike[str] | None = None,
    labels: str | Sequence[str] = (),
    template: str | PathLike[str] | None = None,
    model_url: str | PathLike[str] | None = None,
    free_replies: bool = False,
    chat: bool = False,
    multi_label: bool = False,
    threshold: float | None = None,
    max_tokens: int | None = None,
    trust_remote_code: bool = False,
    precision: Literal["fast", "exact"] = "fast",
    device: str | PathLike[str] = "auto",
    threads: int | None = None,
    concurrency: int = 4,
    timeout: float = 60.0,
    llm: str | PathLike[str] = "HuggingFaceTB/SmolLM2-360M-Instruct",
    llm_url: str | PathLike[str] | None = None,
    llm_temperature: float | None = None,
    llm_timeout: float = 300.0,
    llm_concurrency: int = 1,
    llm_cache: str | PathLike[str] | None = None,
    nli_model: str | PathLike[str] = "cross-encoder/nli-deberta-v3-small",
    fluency_model: str | PathLike[str] = "openai-community/gpt2",
    mask_model: str | PathLike[str] = "FacebookAI/roberta-base",
    ner_model: str | PathLike[str] = "dslim/distilbert-NER",
    embedding_model: str | PathLike[str] = "sentence-transformers/all-MiniLM-L6-v2",
    helper_language: str | Sequence[str] = (),
    language: str | PathLike[str] | None = None,
    language_pack: object = (),
    ray: str | PathLike[str] | None = None,
    ray_workers: int | None = None,
    ray_gpus: float | None = None,
) -> Repair:
    """Trains a copy of `model` on its failures in `data`, its labelled training rows, and saves it in `out`.

    `options` are the flags of `tipover repair`, with underscores. Calling it again with the same `out` resumes.
    """

def replay(
    model: object,
    suite: str | PathLike[str],
    *,
    baseline: str | PathLike[str] | None = None,
    update_baseline: bool = False,
    junit: str | PathLike[str] | None = None,
    markdown: str | PathLike[str] | None = None,
    label_map: dict[str, str] | str | None = None,
    progress: bool = True,
    labels: str | Sequence[str] = (),
    template: str | PathLike[str] | None = None,
    model_url: str | PathLike[str] | None = None,
    free_replies: bool = False,
    chat: bool = False,
    multi_label: bool = False,
    threshold: float | None = None,
    max_tokens: int | None = None,
    trust_remote_code: bool = False,
    precision: Literal["fast", "exact"] = "exact",
    device: str | PathLike[str] = "auto",
    threads: int | None = None,
    concurrency: int = 4,
    timeout: float = 60.0,
) -> Replay:
    """A case passes when the original gets its label, and the variant what is expected: by default the same.

    `options` are those of `load_model`.

    Failures that `baseline` lists are excused. `update_baseline` first records this model's failures there.
    """

@overload
def scan(
    model: object,
    data: object,
    out: str | PathLike[str] | None = None,
    *,
    progress: bool = True,
    explainer: object = "occlusion",
    gradient_steps: int | None = None,
    operator: object = (),
    from_label: str | Sequence[str] = (),
    to_label: str | Sequence[str] = (),
    budget: int | None = None,
    max_queries: int | None = None,
    max_minutes: float | None = None,
    protect: str | Sequence[str] = (),
    shortcuts: bool | None = None,
    everyday: bool | None = None,
    remedies: bool | None = None,
    preset: Literal["default", "paper"] = "default",
    check: object = (),
    text: str | Sequence[str] = (),
    label: str | PathLike[str] | None = None,
    no_label: bool = False,
    label_map: Mapping[Any, Any] | str | None = None,
    pair: str | PathLike[str] | None = None,
    pair_first: bool = False,
    limit: int | None = None,
    max_characters: int | None = None,
    seed: int = 0,
    format: Literal["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines", "fasttext"] | None = None,
    separator: str | PathLike[str] | None = None,
    quoting: Literal["double", "single", "backslash", "none"] | None = None,
    encoding: str | PathLike[str] | None = None,
    header: int | None = None,
    sheet: str | PathLike[str] | None = None,
    split: str | PathLike[str] | None = None,
    subset: str | PathLike[str] | None = None,
    labels: str | Sequence[str] = (),
    template: str | PathLike[str] | None = None,
    model_url: str | PathLike[str] | None = None,
    free_replies: bool = False,
    chat: bool = False,
    multi_label: bool = False,
    threshold: float | None = None,
    max_tokens: int | None = None,
    trust_remote_code: bool = False,
    precision: Literal["fast", "exact"] = "fast",
    device: str | PathLike[str] = "auto",
    threads: int | None = None,
    concurrency: int = 4,
    timeout: float = 60.0,
    llm: str | PathLike[str] = "HuggingFaceTB/SmolLM2-360M-Instruct",
    llm_url: str | PathLike[str] | None = None,
    llm_temperature: float | None = None,
    llm_timeout: float = 300.0,
    llm_concurrency: int = 1,
    llm_cache: str | PathLike[str] | None = None,
    nli_model: str | PathLike[str] = "cross-encoder/nli-deberta-v3-small",
    fluency_model: str | PathLike[str] = "openai-community/gpt2",
    mask_model: str | PathLike[str] = "FacebookAI/roberta-base",
    ner_model: str | PathLike[str] = "dslim/distilbert-NER",
    embedding_model: str | PathLike[str] = "sentence-transformers/all-MiniLM-L6-v2",
    helper_language: str | Sequence[str] = (),
    language: str | PathLike[str] | None = None,
    language_pack: object = (),
    ray: str | PathLike[str] | None = None,
    ray_workers: int | None = None,
    ray_gpus: float | None = None,
    by: str | Sequence[str] = (),
    max_failure_rate: object = (),
    markdown: str | PathLike[str] | None = None,
    dry_run: Literal[False] = False,
) -> Run:
    """Looks for edits of `data` that keep the meaning and change the answer of `model`.

    `options` are the flags of `tipover scan`, with underscores: `limit=200, preset="paper"`. Calling it again with
    the same `out` resumes. Without `out`, the run lasts as long as `Run` that is returned. A `dry_run` returns a
    `Forecast` in its place.
    """

@overload
def scan(
    model: object,
    data: object,
    out: str | PathLike[str] | None = None,
    *,
    progress: bool = True,
    explainer: object = "occlusion",
    gradient_steps: int | None = None,
    operator: object = (),
    from_label: str | Sequence[str] = (),
    to_label: str | Sequence[str] = (),
    budget: int | None = None,
    max_queries: int | None = None,
    max_minutes: float | None = None,
    protect: str | Sequence[str] = (),
    shortcuts: bool | None = None,
    everyday: bool | None = None,
    remedies: bool | None = None,
    preset: Literal["default", "paper"] = "default",
    check: object = (),
    text: str | Sequence[str] = (),
    label: str | PathLike[str] | None = None,
    no_label: bool = False,
    label_map: Mapping[Any, Any] | str | None = None,
    pair: str | PathLike[str] | None = None,
    pair_first: bool = False,
    limit: int | None = None,
    max_characters: int | None = None,
    seed: int = 0,
    format: Literal["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines", "fasttext"] | None = None,
    separator: str | PathLike[str] | None = None,
    quoting: Literal["double", "single", "backslash", "none"] | None = None,
    encoding: str | PathLike[str] | None = None,
    header: int | None = None,
    sheet: str | PathLike[str] | None = None,
    split: str | PathLike[str] | None = None,
    subset: str | PathLike[str] | None = None,
    labels: str | Sequence[str] = (),
    template: str | PathLike[str] | None = None,
    model_url: str | PathLike[str] | None = None,
    free_replies: bool = False,
    chat: bool = False,
    multi_label: bool = False,
    threshold: float | None = None,
    max_tokens: int | None = None,
    trust_remote_code: bool = False,
    precision: Literal["fast", "exact"] = "fast",
    device: str | PathLike[str] = "auto",
    threads: int | None = None,
    concurrency: int = 4,
    timeout: float = 60.0,
    llm: str | PathLike[str] = "HuggingFaceTB/SmolLM2-360M-Instruct",
    llm_url: str | PathLike[str] | None = None,
    llm_temperature: float | None = None,
    llm_timeout: float = 300.0,
    llm_concurrency: int = 1,
    llm_cache: str | PathLike[str] | None = None,
    nli_model: str | PathLike[str] = "cross-encoder/nli-deberta-v3-small",
    fluency_model: str | PathLike[str] = "openai-community/gpt2",
    mask_model: str | PathLike[str] = "FacebookAI/roberta-base",
    ner_model: str | PathLike[str] = "dslim/distilbert-NER",
    embedding_model: str | PathLike[str] = "sentence-transformers/all-MiniLM-L6-v2",
    helper_language: str | Sequence[str] = (),
    language: str | PathLike[str] | None = None,
    language_pack: object = (),
    ray: str | PathLike[str] | None = None,
    ray_workers: int | None = None,
    ray_gpus: float | None = None,
    by: str | Sequence[str] = (),
    max_failure_rate: object = (),
    markdown: str | PathLike[str] | None = None,
    dry_run: Literal[True],
) -> Forecast:
    """Looks for edits of `data` that keep the meaning and change the answer of `model`.

    `options` are the flags of `tipover scan`, with underscores: `limit=200, preset="paper"`. Calling it again with
    the same `out` resumes. Without `out`, the run lasts as long as `Run` that is returned. A `dry_run` returns a
    `Forecast` in its place.
    """

def study(
    config: object,
    out: str | PathLike[str],
    *,
    progress: bool = True,
    data: str | PathLike[str] = ".",
    dry_run: bool = False,
    max_minutes: float | None = None,
    device: str | PathLike[str] = "auto",
    threads: int | None = None,
    ray: str | PathLike[str] | None = None,
    ray_workers: int | None = None,
    ray_gpus: float | None = None,
) -> Study:
    """Runs the grid that `config` describes: a TOML file, or its content as a dict. Calling it again resumes.

    `options` are the flags of `tipover study`, with underscores. A job that fails does not stop the others: the
    error is raised at the end, after the tables are written.
    """

def train(
    model: str | PathLike[str],
    data: object,
    out: str | PathLike[str],
    *,
    progress: bool = True,
    epochs: float | None = None,
    steps: int | None = None,
    learning_rate: float = 2e-05,
    warmup: float = 0.1,
    patience: int = 2,
    batch_size: int = 16,
    holdout: int | None = None,
    dev: object = None,
    dev_split: str | PathLike[str] | None = None,
    generative: bool = False,
    template: str | PathLike[str] | None = None,
    chat: bool = False,
    max_tokens: int | None = None,
    precision: Literal["fast", "exact"] = "fast",
    trust_remote_code: bool = False,
    text: str | Sequence[str] = (),
    label: str | PathLike[str] | None = None,
    no_label: bool = False,
    label_map: Mapping[Any, Any] | str | None = None,
    pair: str | PathLike[str] | None = None,
    pair_first: bool = False,
    limit: int | None = None,
    max_characters: int | None = None,
    seed: int = 0,
    format: Literal["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines", "fasttext"] | None = None,
    separator: str | PathLike[str] | None = None,
    quoting: Literal["double", "single", "backslash", "none"] | None = None,
    encoding: str | PathLike[str] | None = None,
    header: int | None = None,
    sheet: str | PathLike[str] | None = None,
    split: str | PathLike[str] | None = None,
    subset: str | PathLike[str] | None = None,
    device: str | PathLike[str] = "auto",
    threads: int | None = None,
) -> Training:
    """Fine-tunes the pretrained `model` on the labelled `data`, into the new folder `out`.

    `options` are the flags of `tipover train`, with underscores: `generative=True, epochs=2`.
    """

def verify_pairs(
    pairs: object,
    out: str | PathLike[str] | None = None,
    *,
    progress: bool = True,
    preset: Literal["default", "paper"] = "default",
    check: object = (),
    nli_model: str | PathLike[str] = "cross-encoder/nli-deberta-v3-small",
    fluency_model: str | PathLike[str] = "openai-community/gpt2",
    mask_model: str | PathLike[str] = "FacebookAI/roberta-base",
    ner_model: str | PathLike[str] = "dslim/distilbert-NER",
    embedding_model: str | PathLike[str] = "sentence-transformers/all-MiniLM-L6-v2",
    helper_language: str | Sequence[str] = (),
    language: str | PathLike[str] | None = None,
    language_pack: object = (),
    device: str | PathLike[str] = "auto",
    threads: int | None = None,
) -> list[Judgement]:
    """One judgement for each pair, in order: a list of (original, variant), or a table with those columns."""
