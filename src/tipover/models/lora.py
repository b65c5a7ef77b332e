"""A LoRA adapter, merged into the model that it was trained on."""

from pathlib import Path
from typing import Any

import torch

from tipover.core.errors import ModelError
from tipover.models.configs import read_config
from tipover.models.extras import import_extra
from tipover.runtime.checkpoints import quietly
from tipover.runtime.hub import has_tokenizer, locate

ADAPTER_CONFIG = "adapter_config.json"

_HEAD_WEIGHTS = (".score.weight", ".classifier.weight", ".classifier.out_proj.weight", "_head.out_proj.weight")


def locate_base(folder: Path, name: str) -> Path:
    config = read_config(folder / ADAPTER_CONFIG)
    base = config.get("base_model_name_or_path")
    try:
        if not base:
            raise ModelError("It names none.")
        return locate(base, refresh=True, revision=config.get("revision"))
    except ModelError as error:
        raise ModelError(
            f"{name} is an adapter, and needs base_model_name_or_path in {ADAPTER_CONFIG}. {error}"
        ) from None


def load_adapter(auto_class: str, folder: Path, base: Path, name: str, *, remote_code: bool) -> tuple[Any, Any]:
    peft = import_extra("peft", "lora")
    import transformers

    if not any(folder.glob("adapter_model.*")):
        raise ModelError(f"{name} has no adapter_model.safetensors. Save the adapter again with save_pretrained.")
    with_tokenizer = next((place for place in (folder, base) if has_tokenizer(place)), None)
    if with_tokenizer is None:
        raise ModelError(f"{name} has no tokenizer. Add it with tokenizer.save_pretrained({str(folder)!r}).")
    with quietly(name):
        saved = peft.load_peft_weights(str(folder), device="cpu")
        tokenizer = transformers.AutoTokenizer.from_pretrained(with_tokenizer, trust_remote_code=remote_code)
        with_config = folder if (folder / "config.json").is_file() else base
        config = transformers.AutoConfig.from_pretrained(with_config, trust_remote_code=remote_code)
        # An adapter keeps no label names, and only its head tells how many labels there are.
        for key, weight in saved.items():
            if key.endswith(_HEAD_WEIGHTS) and len(weight) != config.num_labels:
                config.num_labels = len(weight)
        model, info = getattr(transformers, auto_class).from_pretrained(
            base,
            config=config,
            dtype=torch.float32,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
            trust_remote_code=remote_code,
        )
        # An adapter that was trained with added tokens holds the grown embeddings.
        grown = [len(weight) for weight in saved.values() if len(weight) >= len(tokenizer)]
        if grown and len(tokenizer) > model.get_input_embeddings().num_embeddings:
            model.resize_token_embeddings(min(grown))
        if getattr(model.config, "pad_token_id", None) is None:
            model.config.pad_token_id = tokenizer.pad_token_id
        model = peft.PeftModel.from_pretrained(model, str(folder), torch_device="cpu")
        require_plain_adapter(model, name)
        model = model.merge_and_unload()
    restored = {key.removeprefix("base_model.model.").replace(".base_layer", "") for key in saved}
    if random := sorted({*info["missing_keys"], *(key for key, *_ in info["mismatched_keys"])} - restored):
        raise ModelError(
            f"Neither {name} nor its base model holds {random[0]}, so its answers would be random. "
            "Train it with task_type='SEQ_CLS' and that layer in modules_to_save."
        )
    return model.eval(), tokenizer


def require_plain_adapter(model: Any, name: str) -> None:
    if model.active_peft_config.is_prompt_learning:
        raise ModelError(f"{name} is a prompt-tuning adapter, not LoRA. Wrap it in a Python function.")
