"""What a scan makes of an LLM server's faults."""

import json

import pytest

from tests.servers.fakes import FakeLlm, Response, completion, items, obedient

MODEL = """
def classify(texts):
    return [{"good": 0.9, "bad": 0.1} for text in texts]
"""
ROWS = 60


@pytest.fixture
def scan(cli, tmp_path):
    """The model's answer never changes, so the gate's models are not needed."""
    (tmp_path / "model.py").write_text(MODEL)
    rows = [f"This lovely lamp has stood on my desk for {n} days.,good\n" for n in range(ROWS)]
    (tmp_path / "data.csv").write_text("".join(["text,label\n", *rows]))

    def run(server, api="ollama", *options):
        model, data = f"py:{tmp_path / 'model.py'}:classify", tmp_path / "data.csv"
        llm = ["--operator", "llm-ablate", "--llm", f"{api}:small", "--llm-url", server.url, "--llm-cache", "off"]
        return cli("scan", model, data, "--out", tmp_path / "run", "--preset", "paper", *llm, *options)

    return run


def counts(tmp_path):
    return json.loads((tmp_path / "run" / "summary.json").read_text())["operators"]["llm-ablate"]


@pytest.mark.parametrize("api", ["ollama", "openai"])
def test_a_server_that_dies_loses_no_finished_work(scan, tmp_path, api):
    with FakeLlm(*[obedient] * 20, then=None) as dying:
        result = scan(dying, api)
    assert result.status == 2 and "can't be reached" in result.err
    finished = counts(tmp_path)["variants"]
    assert 0 < finished < 2 * ROWS

    with FakeLlm() as server:
        assert scan(server, api).status == 0
    assert counts(tmp_path)["variants"] == 2 * ROWS
    assert sum(len(items(call)) for call in server.chats) == 2 * ROWS - finished


@pytest.mark.parametrize("rows", [1, ROWS])
@pytest.mark.parametrize(
    "useless",
    [
        lambda call: completion(call, "", thinking="Let me see."),
        lambda call: completion(call, "{broken"),
        lambda call: completion(call, [{"id": item["id"], "refused": True} for item in items(call)]),
        lambda call: completion(call, [item | {"meaning_kept": True, "grammatical": True} for item in items(call)]),
    ],
    ids=["empty", "broken", "refusing", "copying"],
)
def test_an_llm_that_never_makes_an_edit_is_no_clean_report(scan, useless, rows):
    with FakeLlm(then=useless) as server:
        assert scan(server, "ollama", "--limit", rows).status == 2


def test_the_key_reaches_no_file_and_no_output(scan, tmp_path, monkeypatch):
    monkeypatch.setenv("TIPOVER_LLM_KEY", "sk-very-secret")
    with FakeLlm(Response({"error": "odd key sk-very-secret"}, 400)) as server:
        result = scan(server, "openai", "--limit", 5)
    assert result.status == 0 and server.chats[0].headers["Authorization"] == "Bearer sk-very-secret"
    written = [path.read_bytes() for path in (tmp_path / "run").iterdir()]
    assert "sk-very-secret" not in f"{result} {written}"
