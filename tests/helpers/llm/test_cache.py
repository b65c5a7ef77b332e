"""Whose replies the cache serves, who can read it, and the notice that texts leave the machine."""

import logging
import os
import shutil
import time
from pathlib import Path

import pytest

from tests.helpers.llm.rewriting import load_rewriter
from tests.servers.fakes import FakeLlm, Response, set_proxies
from tipover.helpers.llm.options import LlmOptions
from tipover.relations.paper.llm.requests import Request, Rewrite

#: Written by version 0.1.0 for REQUESTS, through both APIs at http://llm.invalid and by `folder_llm`.
STORED = Path(__file__).parent / "stored" / "llm-replies-v1.sqlite"
REQUESTS = [Request("ablate", "A lovely café.", "lovely", 2, seed=5), Request("inject", "it works .", "old", seed=6)]
STORED_REPLIES = [Rewrite("A nice café.", True, False), "refused"]
SHOWN = {"details": {"family": "llama"}, "modified_at": "2026-01-02T03:04:05.678Z"}


def ask(llm, url=None, **options):
    return load_rewriter(LlmOptions(llm=llm, llm_url=url, **options)).rewrite(REQUESTS)


def folder_llm():
    """A model without weights, so only the cache can answer for it."""
    config = Path("llm/tokenizer_config.json")
    config.parent.mkdir()
    config.write_text('{"chat_template": ""}')
    os.utime(config, (0, 0))
    return "llm"


def tags(digest, **fields):
    return {"/api/tags": {"models": [{"name": "other:latest"}, {"name": "small:latest", "digest": digest, **fields}]}}


def listed(**fields):
    return {"/v1/models": {"data": [{"id": "small", **fields}]}}


def llama_cpp(path):
    return listed(owned_by="llamacpp", meta={"n_params": 7}) | {"/props": {"model_path": path}}


@pytest.mark.parametrize(
    ("api", "first", "second"),
    [
        ("ollama", tags("aa"), tags("bb")),
        ("openai", tags("aa"), tags("bb")),
        ("openai", listed(root="/models/a"), listed(root="/models/b")),
        ("openai", listed(created=1_700_000_000), listed(created=1_710_000_000)),
        ("openai", listed(id="a.gguf"), listed(id="b.gguf")),
        ("openai", listed(meta={"n_params": 7}), listed(meta={"n_params": 8})),
        ("openai", llama_cpp("a.gguf"), llama_cpp("b.gguf")),
        ("openai", {}, listed(root="/models/a")),
    ],
)
def test_each_model_behind_one_name_has_its_own_replies(api, first, second):
    asked = []
    with FakeLlm(shown=SHOWN) as server:
        for server.routes in (first, first, second, first):
            server.calls.clear()
            ask(f"{api}:small", server.url)
            asked.append(bool(server.chats))
    assert asked == [True, False, True, False]


@pytest.mark.parametrize("fields", [{"root": "/models/a"}, {}])
def test_a_server_that_dates_its_model_by_the_clock_keeps_its_replies(fields):
    with FakeLlm() as server:
        for ago in (5, 0):
            server.calls.clear()
            server.routes = listed(created=int(time.time()) - ago, **fields)
            ask("openai:small", server.url)
        assert not server.chats


@pytest.mark.parametrize(("api", "route"), [("ollama", "/api/tags"), ("openai", "/v1/models")])
def test_a_server_that_is_too_busy_to_name_its_model_is_asked_afresh(api, route):
    with FakeLlm() as server:
        ask(f"{api}:small", server.url)
        server.calls.clear()
        server.routes = {route: Response({"error": "Loading model"}, 503)}
        ask(f"{api}:small", server.url)
        assert server.chats


@pytest.mark.parametrize(
    ("api", "shown", "routes", "served"),
    [
        ("ollama", SHOWN, tags("aa"), True),
        ("ollama", SHOWN | {"modified_at": "2026-02-02T00:00:00Z"}, tags("bb"), False),
        ("openai", SHOWN, listed(), True),
        ("openai", SHOWN, listed(root="/models/a"), False),
    ],
)
def test_a_stored_cache_serves_all_but_what_may_be_another_models(api, shown, routes, served, tmp_path, monkeypatch):
    shutil.copy(STORED, tmp_path)
    with FakeLlm(shown=shown, routes=routes) as server:
        set_proxies(monkeypatch, HTTP_PROXY=server.url)
        replies = ask(f"{api}:small", "http://llm.invalid", llm_cache=str(tmp_path))
        assert (replies == STORED_REPLIES, not server.chats) == (served, served)
        server.shown, server.routes = SHOWN, {}
        assert ask(f"{api}:small", "http://llm.invalid", llm_cache=str(tmp_path)) == STORED_REPLIES


def test_a_stored_cache_serves_a_model_in_this_process(tmp_path, monkeypatch):
    shutil.copy(STORED, tmp_path)
    monkeypatch.chdir(tmp_path)
    assert ask(folder_llm(), llm_cache=str(tmp_path)) == STORED_REPLIES


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_only_its_user_can_read_the_cache(tmp_path):
    shutil.copy(STORED, tmp_path)
    (tmp_path / STORED.name).chmod(0o644)
    with FakeLlm() as server:
        for folder in (tmp_path, tmp_path / "new"):
            ask("ollama:small", server.url, llm_cache=str(folder))
    paths = (tmp_path / STORED.name, tmp_path / "new" / STORED.name, tmp_path / "new")
    assert [path.stat().st_mode & 0o777 for path in paths] == [0o600, 0o600, 0o700]


@pytest.mark.parametrize(
    ("llm", "shown", "routes", "host"),
    [
        ("ollama:small", SHOWN | {"remote_host": "https://far.invalid"}, {}, "https://far.invalid"),
        ("ollama:small", SHOWN, tags("aa", remote_host="https://far.invalid"), "https://far.invalid"),
        ("openai:small", SHOWN, tags("aa", remote_host="https://far.invalid"), "https://far.invalid"),
        ("ollama:small:20b-cloud", SHOWN, {}, "https://ollama.com"),
        ("openai:small:cloud", SHOWN, {}, "https://ollama.com"),
        ("ollama:small", SHOWN, tags("aa"), None),
        ("ollama:word-cloud", SHOWN, {}, None),
    ],
)
def test_a_cloud_model_behind_a_local_server_is_told_before_any_text_is_sent(llm, shown, routes, host, caplog):
    caplog.set_level(logging.INFO, "tipover")
    with FakeLlm(shown=shown, routes=routes) as server:
        load_rewriter(LlmOptions(llm=llm, llm_url=server.url))
    assert not server.chats
    assert [message.partition("will be sent to ")[2] for message in caplog.messages] == ([f"{host}."] if host else [])
