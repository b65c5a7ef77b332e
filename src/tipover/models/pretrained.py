"""Telling which kind of classifier a transformers checkpoint, model or pipeline is."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tipover.core.classifier import Classifier
from tipover.core.errors import ModelError, OptionError
from tipover.core.events import log
from tipover.models.card import with_card
from tipover.models.configs import read_config
from tipover.models.generative import GenerativeClassifier, require_prompt
from tipover.models.head import other_head, refuse_other_heads
from tipover.models.lora import ADAPTER_CONFIG, load_adapter, locate_base, require_plain_adapter
from tipover.models.options import ModelOptions
from tipover.models.sequence import SequenceClassifier
from tipover.models.tracing import twin_of
from tipover.models.zero_shot import USUAL_HYPOTHESIS, ZeroShotClassifier, find_output
from tipover.runtime.checkpoints import load_checkpoint, quietly
from tipover.runtime.devices import pick_device, set_up_processor
from tipover.runtime.hub import has_tokenizer, locate

_WITH_HEAD = "AutoModelForSequenceClassification"
_WRITERS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")
_OTHER_TASKS = {"TOKEN_CLS": "token classification", "QUESTION_ANS": "question answering"}


def from_folder(folder: Path, name: str, options: ModelOptions) -> Classifier:
    set_up_processor(options.threads)
    device = pick_device(options.device)
    options = with_card(options, folder)
    is_adapter = (folder / ADAPTER_CONFIG).is_file()
    base = locate_base(folder, name) if is_adapter else folder
    config = read_config(base / "config.json")
    _require_trust(config, name, options)
    adapter = read_config(folder / ADAPTER_CONFIG) if is_adapter else {}
    task = adapter.get("task_type")
    if task in _OTHER_TASKS:
        raise other_head(name, _OTHER_TASKS[task])
    if trained_as := (adapter.get("auto_mapping") or {}).get("base_model_class"):
        # An adapter without a task names the class that it was trained in, which need not be its base's.
        config = config | {"architectures": [trained_as]}
    if task != "SEQ_CLS":
        refuse_other_heads(name, config)
    auto_class = _WITH_HEAD
    if task != "SEQ_CLS" and any(kind.endswith(_WRITERS) for kind in config.get("architectures") or ()):
        require_prompt(name, options)
        auto_class = "AutoModelForSeq2SeqLM" if config.get("is_encoder_decoder") else "AutoModelForCausalLM"
    if is_adapter:
        model, tokenizer = load_adapter(auto_class, folder, base, name, remote_code=options.trust_remote_code)
    else:
        model, tokenizer = load_checkpoint(auto_class, folder, name, remote_code=options.trust_remote_code)
    return _classifier(model.requires_grad_(False).to(device), tokenizer, name, options, adapted=is_adapter)


def from_pipeline(pipeline: Any, name: str, options: ModelOptions) -> Classifier:
    """Settings that the pipeline was built with count where no option overrules them."""
    steps = (type(pipeline).preprocess, type(pipeline)._forward, type(pipeline).postprocess)
    if not all(step.__module__.startswith("transformers.") for step in steps):
        raise ModelError(
            f"{type(pipeline).__name__} has steps of its own, which tipover would skip. Wrap it in a Python function."
        )
    settings = pipeline._preprocess_params | pipeline._postprocess_params
    squashing = getattr(settings.get("function_to_apply"), "name", None)
    options = replace(
        options,
        labels=options.labels or tuple(settings.get("candidate_labels", ())),
        template=options.template or settings.get("hypothesis_template"),
        multi_label=options.multi_label or bool(settings.get("multi_label")) or squashing == "SIGMOID",
        max_tokens=options.max_tokens or settings.get("max_length"),
    )
    if pipeline.task == "zero-shot-classification":
        if not options.labels:
            raise OptionError("A zero-shot pipeline needs labels to choose between. Add labels=[...].")
        options = replace(options, template=options.template or USUAL_HYPOTHESIS)
    model = pipeline.model
    if squashing == "SOFTMAX" and model.config.problem_type == "multi_label_classification":
        model = twin_of(model)
        model.config.problem_type = "single_label_classification"
    return from_model(model, pipeline.tokenizer, name, options)


def from_cross_encoder(encoder: Any, name: str, options: ModelOptions) -> Classifier:
    """It is a transformers classifier of pairs, unless sentence-transformers adds layers or a prompt to it."""
    if len(list(encoder.children())) > 1 or getattr(encoder, "default_prompt_name", None):
        raise ModelError(
            "This CrossEncoder has modules or a prompt of its own, which tipover would skip. "
            "Wrap its `predict` in a Python function."
        )
    limit = options.max_tokens or getattr(encoder, "max_seq_length", None) or encoder.max_length
    return from_model(encoder.model, encoder.tokenizer, name, replace(options, max_tokens=limit))


def from_model(model: Any, tokenizer: Any, name: str, options: ModelOptions) -> Classifier:
    """The user's model and tokenizer stay as they are, and where they are."""
    model = getattr(model, "_orig_mod", model)
    name = name or model.name_or_path or type(model).__name__
    adapted = bool(getattr(model, "peft_config", None))
    if hasattr(model, "get_base_model"):
        require_plain_adapter(model, name)
        model = model.get_base_model()
    if not model.can_generate() and "SequenceClassification" not in str(type(model).__mro__):
        raise ModelError(f"{type(model).__name__} has no classification head. Wrap it in a Python function.")
    if model.main_input_name != "input_ids":
        raise ModelError(f"{type(model).__name__} does not read text. Name a model for text classification.")
    if options.device != "auto":
        log.warning("A loaded model stays on its device, so --device has no effect.")
    if options.threads is not None:
        set_up_processor(options.threads)
    # Calling a tokenizer changes its truncation settings.
    tokenizer = _own_tokenizer(model, options) if tokenizer is None else copy.deepcopy(tokenizer)
    return _classifier(twin_of(model), tokenizer, name, options, adapted=adapted)


def _classifier(model: Any, tokenizer: Any, name: str, options: ModelOptions, *, adapted: bool) -> Classifier:
    if model.can_generate():
        return GenerativeClassifier(model, tokenizer, name, options)
    if options.chat or "{text}" in (options.template or ""):
        raise OptionError(f"{name} has a classification head, so it takes no prompt. Leave out --template and --chat.")
    own = set(model.config.id2label.values())
    asks_other_labels = options.labels and set(options.labels) != own and find_output(model, "entail") is not None
    # An adapter inherits its base's label names, whatever it was trained for.
    if options.template or (asks_other_labels and not adapted):
        return ZeroShotClassifier(model, tokenizer, name, options)
    if asks_other_labels and len(options.labels) != len(own):
        raise OptionError(
            f"--labels names {len(options.labels)} labels, but the adapter {name} has {len(own)} outputs. Name each, "
            f"or, if it was trained for entailment, classify zero-shot with --template {USUAL_HYPOTHESIS!r}."
        )
    return SequenceClassifier(model, tokenizer, name, options)


def _require_trust(config: Mapping[str, Any], name: str, options: ModelOptions) -> None:
    from transformers import CONFIG_MAPPING

    if config.get("auto_map") and config.get("model_type") not in CONFIG_MAPPING and not options.trust_remote_code:
        raise ModelError(
            f"{name} can be loaded only by running its own code. If you trust it, add --trust-remote-code."
        )


def _own_tokenizer(model: Any, options: ModelOptions) -> Any:
    from transformers import AutoTokenizer

    folder = locate(model.name_or_path) if model.name_or_path else None
    if folder is None or not has_tokenizer(folder):
        raise ModelError("This model's tokenizer can't be found. Pass both: (model, tokenizer).")
    with quietly(model.name_or_path):
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=options.trust_remote_code)
