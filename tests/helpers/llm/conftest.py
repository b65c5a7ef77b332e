import pytest

from tipover.runtime import http


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No key, server or cache of the user's, and short waits between retries."""
    for name in ("TIPOVER_LLM_KEY", "OPENAI_API_KEY", "OLLAMA_HOST"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("tipover.helpers.llm.cache.default_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(http, "FIRST_WAIT_SECONDS", 0.001)
