import json
import logging

import httpx
import pytest

from tests.helpers.llm.rewriting import load_rewriter
from tipover.core.errors import ModelError
from tipover.helpers.llm.options import LlmOptions
from tipover.relations.paper.llm.requests import Request

pytestmark = [pytest.mark.servers, pytest.mark.parametrize("api", ["ollama", "openai"])]

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
REQUESTS = [Request("ablate", "The lamp is superb.", "superb", 12)]


def rewriter(llm, url, cache="off"):
    return load_rewriter(LlmOptions(llm=llm, llm_url=url, llm_temperature=0, llm_cache=cache))


def create(url, name, **fields):
    body = {"model": name, "from": "smol", "stream": False, **fields}
    httpx.post(f"{url}/api/create", json=body, trust_env=False, timeout=120).raise_for_status()


def test_a_scan(ollama, api, cli, tmp_path):
    texts = ["The lamp is superb.", "The soup was delicious.", "The film was terrible.", "The staff were rude."]
    (tmp_path / "data.csv").write_text("\n".join(["text", *texts]))
    # At the paper's temperature, a model this small writes little but noise.
    llm = ["--llm", f"{api}:smol", "--llm-url", ollama, "--llm-temperature", 0, "--llm-cache", tmp_path / "cache"]
    options = ["--preset", "paper", "--operator", "llm-ablate", "--operator", "llm-inject", *llm]
    result = cli("scan", CLASSIFIER, tmp_path / "data.csv", "--out", tmp_path / "run", *options)
    assert result.status == 0, result.err
    counts = json.loads((tmp_path / "run" / "summary.json").read_text())["operators"]
    outcomes = {name: own["variants"] + sum(own["problems"].values()) for name, own in counts.items()}
    assert outcomes == {"llm-ablate": 8, "llm-inject": 4}
    assert counts["llm-ablate"]["variants"] > 0, counts


def test_a_missing_model_says_how_to_get_it(ollama, api):
    with pytest.raises(ModelError, match="ollama pull absent"):
        rewriter(f"{api}:absent", ollama).rewrite(REQUESTS)


def test_a_model_that_is_wrongly_asked_to_think_still_answers(ollama, api):
    httpx.post(f"{ollama}/api/copy", json={"source": "smol", "destination": "gpt-oss:fake"}, trust_env=False)
    assert rewriter(f"{api}:gpt-oss:fake", ollama).rewrite(REQUESTS) != ["bad_reply"]


def test_another_model_under_the_same_name_gets_no_cached_replies(ollama, api, tmp_path):
    def ask():
        return rewriter(f"{api}:swapped", ollama, str(tmp_path)).rewrite(REQUESTS)

    create(ollama, "swapped")
    replies = ask()
    assert replies != ["bad_reply"]
    stored = (tmp_path / "llm-replies-v1.sqlite").read_bytes()
    assert (ask(), (tmp_path / "llm-replies-v1.sqlite").read_bytes()) == (replies, stored)
    # This one stops at its first quotation mark, so no reply of its own can be used.
    create(ollama, "swapped", parameters={"stop": ['"']})
    assert ask() == ["bad_reply"]


def test_a_model_that_runs_elsewhere_gets_the_notice(ollama, api, caplog):
    caplog.set_level(logging.INFO, "tipover")
    rewriter(f"{api}:smol", ollama)
    assert "will be sent" not in caplog.text
    create(ollama, "far", remote_host=ollama)
    if api == "ollama":
        # This server has its cloud turned off, which only its own API tells before the first chat.
        with pytest.raises(ModelError, match="cloud is disabled"):
            rewriter("ollama:far", ollama)
    else:
        rewriter("openai:far", ollama)
        assert f"far is a cloud model. Sentences of the data will be sent to {ollama}" in caplog.text
