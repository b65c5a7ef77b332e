"""The hub's own client, against a stand-in for the hub on a loopback port."""

import hashlib
import json
import logging
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import constants

from tests.models.tiny import TEXTS, load, make, make_config, save
from tipover.core.errors import ModelError
from tipover.runtime.hub import locate


def commit_of(revision):
    return hashlib.sha1(revision.encode()).hexdigest()


class Hub(BaseHTTPRequestHandler):
    """Serves the folders in `server.revisions` as the branches of any model."""

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        route, revision, name = re.search(r"(?:/(revision|tree|resolve)/([^/]+)/?(.*))?$", path).groups()
        branches = {key: branch for branch in self.server.revisions for key in (branch, commit_of(branch))}
        if (branch := branches.get(revision or "main")) is None:
            return self.send(404, b"", {"X-Error-Code": "RevisionNotFound"})
        files = {file.name: file.read_bytes() for file in self.server.revisions[branch].iterdir()}
        if route == "resolve":
            if name not in files or name in self.server.lost:
                return self.send(404, b"", {"X-Error-Code": "EntryNotFound"})
            marks = {"X-Repo-Commit": commit_of(branch), "ETag": hashlib.sha1(files[name]).hexdigest()}
            return self.send(200, files[name], marks)
        if route == "tree":
            reply = [
                {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
                for name, content in files.items()
            ]
        else:
            reply = {"id": "owner/tiny", "sha": commit_of(branch), "siblings": [{"rfilename": name} for name in files]}
        return self.send(200, json.dumps(reply).encode(), {})

    def do_HEAD(self):
        self.do_GET()

    def send(self, status, content, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.revisions, server.lost = {}, set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    yield server
    server.shutdown()
    server.server_close()


def folder_of(path, *names):
    path.mkdir()
    for name in names:
        (path / name).write_text("{}")
    return path


def test_a_bertweet_model_answers_by_name_as_its_pipeline_does(hub, tmp_path, monkeypatch):
    folder = hub.revisions["main"] = folder_of(tmp_path / "model")
    letters = "abcdefghijklmnopqrstuvwxyz"
    (folder / "vocab.txt").write_text("".join(f"{x} 1\n" for x in (*letters, *(f"{x}@@" for x in letters), "id")))
    (folder / "bpe.codes").write_text("i d</w> 1\n")
    tokenizer = transformers.BertweetTokenizer(str(folder / "vocab.txt"), str(folder / "bpe.codes"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "BertweetTokenizer"}))
    save(folder, transformers.RobertaForSequenceClassification(make_config("roberta", len(tokenizer))))
    replies = transformers.pipeline("text-classification", str(folder))(TEXTS, top_k=None)
    expected = [[x["score"] for x in sorted(reply, key=lambda x: x["label"])] for reply in replies]
    np.testing.assert_allclose(load("owner/tiny").predict(TEXTS), expected, atol=1e-5)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    np.testing.assert_allclose(load("owner/tiny").predict(TEXTS), expected, atol=1e-5)


def test_every_tokenizers_files_are_fetched_and_one_copy_of_the_weights(hub, tmp_path, caplog):
    sources = Path(transformers.__file__).parent.glob("models/*/tokenization*.py")
    tables = [
        table for path in sources for table in re.findall(r"FILES_NAMES = {(.*?)}", path.read_text("utf-8"), re.S)
    ]
    needed = {name for table in tables for name in re.findall(r': "(.+?)"', table)}
    assert "bpe.codes" in needed
    needed |= {"config.json", "model.safetensors-00001-of-00001.safetensors"}
    spare = ["pytorch_model.bin", "tf_model.h5", "model.onnx", "model.fp16.safetensors", "optimizer.pt"]
    hub.revisions["main"] = folder_of(tmp_path / "model", *needed, *spare)
    caplog.set_level(logging.INFO, "tipover")
    assert {file.name for file in locate("owner/tiny").iterdir()} == needed
    assert "Downloading owner/tiny." in caplog.messages


def test_a_download_that_broke_off_is_finished_and_never_used(hub, tmp_path):
    names = {"config.json", "vocab.txt", "bpe.codes", "model.safetensors"}
    hub.revisions["main"], hub.lost = folder_of(tmp_path / "model", *names), {"bpe.codes"}
    for _ in range(2):
        with pytest.raises(ModelError):
            locate("owner/tiny")
    hub.lost = set()
    assert {file.name for file in locate("owner/tiny").iterdir()} == names


def test_a_second_name_for_a_cached_commit_is_known_offline(hub, tmp_path, monkeypatch):
    hub.revisions["main"] = folder_of(tmp_path / "model", "config.json", "vocab.txt", "model.safetensors")
    folder = locate("owner/tiny", revision=commit_of("main"))
    assert locate("owner/tiny") == folder
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert locate("owner/tiny", refresh=True) == folder


def test_a_model_without_weights_for_torch_is_named(hub, tmp_path):
    hub.revisions["main"] = folder_of(tmp_path / "model", "config.json", "vocab.txt", "model.onnx")
    with pytest.raises(ModelError, match="no weights for PyTorch"):
        locate("owner/tiny")


@pytest.mark.filterwarnings("ignore::UserWarning:peft")
def test_an_adapter_gets_the_revision_of_its_base_that_it_names(hub, tmp_path, monkeypatch):
    from tests.models.test_lora import adapted

    model, tokenizer = make("bert")
    hub.revisions["v1"] = save(tmp_path / "v1", model, tokenizer)
    model.bert.pooler.dense.weight.data *= -1
    hub.revisions["main"] = save(tmp_path / "main", model, tokenizer)
    trained = adapted(tmp_path / "v1", "SEQ_CLS")
    with torch.no_grad():
        expected = [trained(**tokenizer(text, return_tensors="pt")).logits[0].numpy() for text in TEXTS]
    config = save(tmp_path / "adapter", trained) / "adapter_config.json"
    settings = json.loads(config.read_text()) | {"base_model_name_or_path": "owner/tiny"}
    config.write_text(json.dumps(settings | {"revision": "v2"}))
    with pytest.raises(ModelError, match="no revision v2"):
        load(config.parent)
    config.write_text(json.dumps(settings | {"revision": "v1"}))
    locate("owner/tiny")
    for offline in (False, True):
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
        np.testing.assert_allclose(load(config.parent).logits(TEXTS), expected, atol=1e-3)
