"""A rough guess at a job's time: the arithmetic that its models need, over this machine's measured speed."""

import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean

from tipover.core.errors import ModelError, first_line
from tipover.core.options import build
from tipover.data.options import DataOptions
from tipover.engine.options import SearchOptions
from tipover.explain.integrated_gradients import STEPS
from tipover.features.study.checking import Checked
from tipover.features.train.options import EPOCHS, GENERATIVE_EPOCHS, LearnerOptions, Recipe, SplitOptions
from tipover.features.train.splitting import holdout_size
from tipover.helpers.llm.options import LlmOptions
from tipover.helpers.options import HelperOptions
from tipover.runtime import plugins
from tipover.runtime.options import MachineOptions

_CHARACTERS_A_TOKEN, _WORDS_PER_TOKEN, _PROMPT_TOKENS, _USUAL_TOKENS = 4, 0.75, 24, 512
#: A model runs at about this share of the speed of bare matrix products.
_EFFICIENCY = 0.7
_TRAINING_PASSES = 3
_INT8_GAIN = 2
#: Exact passes over a text. Occlusion takes a fast one for each word.
_EXPLAINING_PASSES = {"random": 0, "attention": 3, "attention-rollout": 1}
_VARIANTS = {"delete": 2, "llm-ablate": 2}
_FLIP_SHARE = 0.1
_LLM_TOKENS_PER_VARIANT = 150
#: The paper's mean, for gpt-oss-20b on one GPU.
_SERVER_SECONDS_PER_VARIANT = 4.7


@dataclass(frozen=True)
class Estimate:
    """Seconds for what is still to do. `known` is false where the model's own time is not in it."""

    scanned_rows: int
    training: float
    scanning: float
    known: bool


def estimate(checked: Checked) -> Estimate:
    job = checked.job
    size = _model_size(job.source, trains=job.training is not None)
    options = job.scanning | (job.training or {})
    limit = int(options.get("max_tokens") or _USUAL_TOKENS)
    text_tokens = fmean(min(limit, 2 + length / _CHARACTERS_A_TOKEN) for length in checked.lengths or [0])
    tokens = text_tokens + _PROMPT_TOKENS * bool(options.get("generative") or options.get("template"))
    machine = build(MachineOptions, job.scanning)
    fast, exact = (_seconds_per_weight(machine, fast=fast) for fast in (True, False))
    rows, training = checked.rows, 0.0
    if job.training is not None:
        held = holdout_size(checked.rows, build(SplitOptions, job.training).holdout)
        rows, recipe = min(held, build(DataOptions, job.scanning).limit or held), build(Recipe, job.training)
        epochs = recipe.epochs or (GENERATIVE_EPOCHS if build(LearnerOptions, job.training).generative else EPOCHS)
        examples = recipe.steps * recipe.batch_size if recipe.steps else epochs * max(0, checked.rows - held)
        learning = _TRAINING_PASSES * _seconds_per_weight(machine, fast=True, training=True)
        training = checked.must_train * size * tokens * (examples * learning + 2 * held * exact)
    variants = sum(_VARIANTS.get(name, 1) for name in checked.operators)
    shared = size * tokens * (exact + variants * fast) + _helper_seconds(checked, variants, fast, exact)
    steps = build(SearchOptions, job.scanning).gradient_steps or STEPS
    scanning, exact_passes = 0.0, _EXPLAINING_PASSES | {"integrated-gradients": 2 * (steps + 2)}
    for name, left in checked.left.items():
        passes = exact_passes[name] * exact if name in exact_passes else text_tokens * _WORDS_PER_TOKEN * fast
        scanning += left * rows * (shared + size * tokens * passes)
    return Estimate(rows, training, scanning, size > 0)


def _helper_seconds(checked: Checked, variants: int, fast: float, exact: float) -> float:
    """For one seed: the gate on its flips, and the LLM."""
    helpers, llm = build(HelperOptions, checked.job.scanning), build(LlmOptions, checked.job.scanning)
    tokens = fmean(min(_USUAL_TOKENS / 2, length / _CHARACTERS_A_TOKEN) for length in checked.lengths or [0])
    gate = tokens * exact * (4 * _model_size(helpers.nli_model) + 2 * _model_size(helpers.fluency_model))
    seconds = variants * _FLIP_SHARE * gate
    if requests := sum(_VARIANTS.get(name, 1) for name in checked.operators if name.startswith("llm-")):
        each = _SERVER_SECONDS_PER_VARIANT if llm.server else _LLM_TOKENS_PER_VARIANT * _model_size(llm.llm) * fast
        seconds += requests * each
    return seconds


def _model_size(source: object, *, trains: bool = False) -> int:
    """The weights that each token passes through, from the config alone; 0 for a model of another kind."""
    if not isinstance(source, str) or source.startswith((plugins.PREFIX, "http")) or Path(source).is_file():
        return 0
    try:
        return _count_weights(source)
    except (OSError, ValueError, KeyError) as error:
        if trains:
            raise ModelError(f"The base {source} can't be found ({first_line(error, 120)}). Check its name.") from None
        return 0


@cache
def _count_weights(name: str) -> int:
    import torch
    import transformers

    from tipover.runtime.checkpoints import hushed

    with hushed():
        config = transformers.AutoConfig.from_pretrained(Path(name).expanduser(), trust_remote_code=False)
        with torch.device("meta"):
            model = transformers.AutoModel.from_config(config)
    return int(model.num_parameters(exclude_embeddings=True))


@cache
def _seconds_per_weight(machine: MachineOptions, *, fast: bool, training: bool = False) -> float:
    """For one token. The best of many short timings, as other work on the machine comes and goes."""
    import torch

    from tipover.runtime.devices import pick_device, set_up_processor
    from tipover.runtime.precision import fastest_arithmetic

    set_up_processor(machine.threads)
    device = pick_device(machine.device)
    arithmetic = fastest_arithmetic(device) if fast else "exact"
    dtype = torch.bfloat16 if arithmetic == "bfloat16" else torch.float32
    side = 256 * round(torch.get_num_threads() ** (1 / 3)) if device.type == "cpu" else 4096
    matrix, timings = torch.ones(side, side, dtype=dtype, device=device), []
    for _ in range(30):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        timings.append(time.perf_counter() - started)
    return min(timings) / side**3 / _EFFICIENCY / (_INT8_GAIN if arithmetic == "int8" and not training else 1)
