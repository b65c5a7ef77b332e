"""Offline, against a cache that is laid out here."""

import logging

import huggingface_hub
import pytest
from huggingface_hub import constants

import tipover
from tipover.core.errors import ModelError
from tipover.helpers.options import HelperOptions
from tipover.runtime.hub import download_size, locate


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Makes the folder of a cached model's files."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))

    def add(name, *files):
        root = tmp_path / "cache" / f"models--{name.replace('/', '--')}"
        (folder := root / "snapshots" / ("0" * 40)).mkdir(parents=True)
        (root / "refs").mkdir()
        (root / "refs/main").write_text(folder.name)
        for file in files:
            (folder / file).write_text("{}")
        return folder

    return add


def test_a_cached_model_scans_offline_and_its_limit_is_kept(cache, cli, tmp_path):
    from tests.models.tiny import LONG_TEXT, TEXTS, make, save

    save(cache("owner/tiny"), *make("bert"))
    (tmp_path / "rows.txt").write_text("\n".join([*TEXTS, LONG_TEXT]))
    result = cli("scan", "owner/tiny", tmp_path / "rows.txt", "--operator", "typo", "--out", tmp_path / "run")
    run = tipover.load_run(tmp_path / "run")
    assert (result.status, run.summary["seeds"], run.summary["cut"]) == (0, 4, 1)
    assert run.summary["skipped"] == {"hardly_tested": 1}
    assert all(edit.end < 400 for failure in run.failures for edit in failure.edits)


@pytest.mark.parametrize("files", [(), ("config.json", "tokenizer.json"), ("config.json", "model.safetensors")])
def test_a_model_that_is_missing_or_half_downloaded_is_named(cache, files):
    cache("owner/tiny", *files)
    with pytest.raises(ModelError, match=r"not in the cache.*`hf download owner/tiny`"):
        locate("owner/tiny")


@pytest.mark.parametrize(("weights", "told"), [(267_000_000, " (269 MB)"), (None, "")])
def test_a_download_is_announced_with_its_size_or_with_none(cache, monkeypatch, caplog, tmp_path, weights, told):
    files = [{"rfilename": "tokenizer.json", "size": 2_000_000}, {"rfilename": "model.safetensors", "size": weights}]
    info = huggingface_hub.ModelInfo(id="owner/tiny", sha="1" * 40, siblings=files)
    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", lambda *given, **options: info)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *given, **options: tmp_path)
    with caplog.at_level(logging.INFO, "tipover"):
        locate("owner/tiny")
    assert (caplog.messages, download_size("owner/tiny")) == (
        [f"Downloading owner/tiny{told}."],
        weights and 269_000_000,
    )


def test_every_missing_helper_is_named_at_once(cache, tmp_path):
    helpers = HelperOptions()
    cache(helpers.nli_model, "config.json", "tokenizer.json", "model.safetensors")

    def model(texts):
        return ["good" if "lovely" in text else "bad" for text in texts]

    with pytest.raises(ModelError, match="once while online") as error:
        tipover.scan(model, ["The soup was lovely in Paris.", "The room was dirty."], tmp_path / "run", progress=False)
    needed = (helpers.mask_model, helpers.fluency_model, helpers.ner_model, helpers.embedding_model)
    assert all(name in str(error.value) for name in needed) and helpers.nli_model not in str(error.value)


@pytest.mark.parametrize(("broken", "remedy"), [("head", "fine-tuned"), ("tokenizer", "save_pretrained")])
def test_a_broken_checkpoint_is_one_line_and_status_2(cli, tmp_path, broken, remedy):
    from tests.models.tiny import make, save

    model, tokenizer = make("bert")
    save(tmp_path / "model", *([model.base_model, tokenizer] if broken == "head" else [model]))
    (tmp_path / "rows.txt").write_text("A fine lamp\nA sturdy chair")
    result = cli("scan", tmp_path / "model", tmp_path / "rows.txt", "--out", tmp_path / "run")
    error = result.err.splitlines()[-1]
    assert result.status == 2 and error.startswith("Error: ") and broken in error and remedy in error
