"""Parquet and Arrow files, and Hugging Face's data sets with their class names."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from tipover.core.errors import DataError, first_line
from tipover.core.events import log
from tipover.data.files import DataFile, Stream
from tipover.data.names import choose_split
from tipover.data.options import DataOptions
from tipover.data.source import Source, from_values

_BATCH_ROWS = 256


def read_arrow(file: DataFile) -> Source:
    from pyarrow import ArrowException, ipc, parquet

    magic, metadata = file.read_at(0, 4), dict[bytes, bytes]()
    kind = "Arrow" if magic in (b"ARRO", b"\xff\xff\xff\xff") else "Parquet"

    def values() -> Iterator[object]:
        try:
            if kind == "Parquet":
                reader = parquet.ParquetFile(file.handle, buffer_size=2**20, pre_buffer=False)
                batches = reader.iter_batches(_BATCH_ROWS, use_threads=False)
            elif magic == b"ARRO":
                reader = ipc.open_file(file.handle)
                batches = map(reader.get_batch, range(reader.num_record_batches))
            else:
                reader = batches = ipc.open_stream(Stream(file))
            metadata.update(getattr(reader, "schema_arrow", reader.schema).metadata or {})
            for batch in batches:
                file.read_at(0, 0)  # Raises if the file has changed.
                for start in range(0, len(batch), _BATCH_ROWS):
                    yield from batch.slice(start, _BATCH_ROWS).to_pylist()
        except (ArrowException, OSError, ValueError, OverflowError) as error:
            raise DataError(f"{file.name} is not valid {kind} ({first_line(error, 90)}). Export it again.") from None

    source = from_values(file.name, kind, values)
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        source.classes = _class_names(json.loads(metadata[b"huggingface"])["info"]["features"])
    return source


def read_hub(name: str, options: DataOptions) -> Source:
    try:
        import datasets
    except ImportError:
        remedy = "If it is a data set on the hub, run `pip install datasets`."
        raise DataError(f"There is no file or folder {name}. {remedy}") from None
    log.info("There is no file %s, so it is loaded as a data set from the Hugging Face hub.", name)
    try:
        loaded = datasets.load_dataset(name, options.subset)
    except Exception as error:  # The library raises its own errors, its HTTP client's and ValueError.
        remedy = "Choose one with --subset." if "config" in str(error).lower() else "Check the path or the name."
        reason = " ".join(str(error).split())[:240] or first_line(error)
        raise DataError(f"{name} is neither a file nor a data set that can be loaded ({reason}). {remedy}") from None
    return read_dataset(name, loaded, options)


def read_dataset(name: str, dataset: Any, options: DataOptions) -> Source:
    if isinstance(dataset, Mapping):
        split, notes = choose_split(name, list(map(str, dataset)), options.split)
        return read_dataset(name, dataset[split], options).noting(notes)
    if not hasattr(dataset, "__len__"):
        raise DataError("A streaming data set can't be counted or sampled. Pass list(dataset.take(N)).")
    # Arrow's own values, so that no picture is decoded and no tensor is built.
    rows = dataset.with_format("arrow")
    source = from_values(
        name, "Hugging Face data set", lambda: (r for b in rows.iter(_BATCH_ROWS) for r in b.to_pylist())
    )
    source.classes = _class_names(dataset.features.to_dict())
    return source


def _class_names(features: Mapping[str, Any]) -> dict[str, list[str]]:
    """The names of each ClassLabel column, or column of lists of them, from the features' JSON form."""
    classes = {}
    for column, feature in features.items():
        feature = feature[0] if isinstance(feature, list) and feature else feature
        feature = feature.get("feature", feature) if isinstance(feature, dict) else None
        if isinstance(feature, dict) and isinstance(feature.get("names"), list):
            classes[column] = list(map(str, feature["names"]))
    return classes
