"""Loading transformers checkpoints, refusing the broken ones that it would load in silence."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from tipover.core.errors import ModelError, TipoverError, first_line
from tipover.runtime.hub import has_tokenizer


@contextmanager
def hushed() -> Iterator[None]:
    """Hides transformers' own reports."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def quietly(name: str) -> Iterator[None]:
    """Hides transformers' own reports, and turns its many kinds of loading error into ours."""
    try:
        with hushed():
            yield
    except TipoverError:
        raise
    except Exception as error:
        raise ModelError(
            f"{name} can't be loaded: {first_line(error)} Save it again with save_pretrained, tokenizer included."
        ) from error


def load_checkpoint(
    auto_class: str, folder: Path, name: str, *, dtype: torch.dtype | str = torch.float32, remote_code: bool = False
) -> tuple[Any, Any]:
    """The model, in evaluation mode, and its tokenizer. `auto_class` names one of transformers' AutoModel classes."""
    if not (folder / "config.json").is_file():
        raise ModelError(f"{name} has no config.json. Name the folder that save_pretrained wrote.")
    no_tokenizer = ModelError(f"{name} has no tokenizer. Add it with tokenizer.save_pretrained({str(folder)!r}).")
    if not has_tokenizer(folder):
        raise no_tokenizer
    import transformers

    with quietly(name):
        model, info = getattr(transformers, auto_class).from_pretrained(
            folder, dtype=dtype, output_loading_info=True, trust_remote_code=remote_code
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=remote_code)
    if missing := sorted(info["missing_keys"]):
        saved_as = "".join(f"it is a {kind}, and " for kind in (model.config.architectures or ())[:1])
        raise ModelError(
            f"{name} has no trained head ({saved_as}{missing[0]} is missing), so its answers would be random. "
            "Name a checkpoint that was fine-tuned for this task."
        )
    if len(tokenizer) < getattr(model.config, "vocab_size", 0) / 2:
        raise no_tokenizer
    return model.eval(), tokenizer
