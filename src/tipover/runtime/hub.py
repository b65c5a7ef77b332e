"""Finding a model's files: in a folder, in the cache, or by an announced download."""

import glob
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from tipover.core.errors import ModelError, NotCachedError, first_line
from tipover.core.events import log

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model", "*.spm", "*.tiktoken", "*.tokenizer")
# Settings, code and every kind of file that a tokenizer reads. Repositories also hold weights for other frameworks.
_SIDE_FILES = (".json", ".txt", ".jinja", ".py", ".model", ".spm", ".tiktoken", ".tokenizer", ".codes")
_SAFETENSORS = re.compile(r"(adapter_)?model((\.safetensors)?-.+)?\.safetensors")
_PICKLES = re.compile(r"(pytorch|adapter)_model(-.+)?\.bin")
_may_download = ContextVar("may_download", default=True)


class WouldDownload(ModelError):
    """Raised with the model's name, in place of a download, inside `no_downloads`."""


@contextmanager
def no_downloads() -> Iterator[None]:
    token = _may_download.set(False)
    try:
        yield
    finally:
        _may_download.reset(token)


def download_size(name: str) -> int | None:
    """In bytes. None if the hub does not say."""
    from huggingface_hub import HfApi

    try:
        sizes, weights, side_files = _files(HfApi().model_info(name, files_metadata=True, timeout=10))
    except Exception:  # As in `locate`.
        return None
    return sum(sizes[file] for file in (*weights, *side_files)) if all(map(sizes.get, weights)) and weights else None


def locate(name: str, *, refresh: bool = False, revision: str | None = None) -> Path:
    """The folder of a local or hub model. With `refresh` the hub is asked for a newer version, if it answers."""
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    if path.exists():
        raise ModelError(f"{name} is a file. Name the folder that holds the model's config.json.")
    if not _HUB_NAME.fullmatch(name):
        raise ModelError(f"There is no model folder {name}. Check the path, or give a hub name such as owner/model.")
    from huggingface_hub import HfApi, errors

    cached = _cached(name, revision)
    if cached and not (refresh and _may_download.get()):
        return cached
    if not _may_download.get():
        raise WouldDownload(name)
    try:
        info = HfApi().model_info(name, revision=revision, files_metadata=True, timeout=10 if cached else 60)
        return _download(name, revision, info, cached)
    except Exception as error:  # The hub client raises its HTTP library's errors as well as its own.
        if cached:
            return cached
        if isinstance(error, ModelError):
            raise
        if isinstance(error, errors.RevisionNotFoundError):
            raise ModelError(f"The hub has no revision {revision} of {name}. Check its spelling.") from None
        if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise ModelError(
                f"{name} is neither a folder nor a model that the hub gives out. "
                "Check the spelling; for a private model run `hf auth login`."
            ) from None
        wanted = f"{name} --revision {revision}" if revision else name
        raise NotCachedError(
            f"{name} is not a folder, is not in the cache and can't be downloaded ({first_line(error, 90)}). "
            f"Check the name, and run `hf download {wanted}` once while online."
        ) from None


def is_at_hand(name: str) -> bool:
    """Whether the model loads without the hub."""
    return Path(name).expanduser().is_dir() or _cached(name) is not None


def has_tokenizer(folder: Path) -> bool:
    settings = folder / "tokenizer_config.json"
    reads_bytes = settings.is_file() and b"ByT5Tokenizer" in settings.read_bytes()
    return reads_bytes or any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)


def _cached(name: str, revision: str | None = None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    for config in ("config.json", "adapter_config.json"):
        if isinstance(found := try_to_load_from_cache(name, config, revision=revision), str):
            folder = Path(found).parent
            if _has_weights(folder) and (has_tokenizer(folder) or config != "config.json"):
                return folder
    return None


def _has_weights(folder: Path) -> bool:
    for index in folder.glob("*.index.json"):
        if all((folder / shard).exists() for shard in set(json.loads(index.read_text())["weight_map"].values())):
            return True
    return any(folder.glob("*model.safetensors")) or any(folder.glob("*model.bin"))


def _files(info: Any) -> tuple[dict[str, int], list[str], list[str]]:
    """The sizes of all files; one copy of the weights; and the other files that are needed."""
    sizes = {file.rfilename: file.size or 0 for file in info.siblings if "/" not in file.rfilename}
    weights = list(filter(_SAFETENSORS.fullmatch, sizes)) or list(filter(_PICKLES.fullmatch, sizes))
    return sizes, weights, [file for file in sizes if file.endswith(_SIDE_FILES)]


def _download(name: str, revision: str | None, info: Any, cached: Path | None) -> Path:
    """Chooses the files, and leaves the rest to the hub's client."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    sizes, weights, side_files = _files(info)
    if not weights:
        raise ModelError(
            f"{name} has no weights for PyTorch. If it is an ONNX export, run `hf download {name}` and name the folder."
        )
    missing = {
        file
        for file in (*side_files, *weights)
        if not isinstance(try_to_load_from_cache(name, file, revision=info.sha), str)
    }
    if missing.intersection(weights):
        # Without the weights' size, that of the other files would mislead.
        megabytes = all(map(sizes.get, weights)) and round(sum(sizes[file] for file in missing) / 1e6)
        log.info("Downloading %s%s.", name, f" ({megabytes:,} MB)" if megabytes else "")
    if not missing and cached and cached.name == info.sha:
        return cached
    # Weights come last, so that an interrupted download is never taken for a whole one.
    for files in (side_files, weights):
        folder = snapshot_download(name, revision=revision, allow_patterns=[glob.escape(file) for file in files])
    return Path(folder)
