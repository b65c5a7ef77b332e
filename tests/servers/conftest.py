import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest

from tipover.runtime.hub import locate

# One thread, as Ollama's threads spin while they wait, which is ruinous on a busy machine.
MODELFILE = '''FROM {weights}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    """The address of a real Ollama that has SmolLM2-360M-Instruct under the name `smol`."""
    if not shutil.which("ollama"):
        pytest.fail("There is no ollama on the PATH. Run `make test-servers`, which installs it.")
    home = tmp_path_factory.mktemp("ollama")
    url = f"http://127.0.0.1:{free_port()}"
    own = {"HOME": str(home), "OLLAMA_HOST": url, "OLLAMA_MODELS": str(home / "models"), "OLLAMA_NO_CLOUD": "1"}
    environment = os.environ | own
    # A copy, as the hub's cache is made of links that lead out of the folder.
    weights = shutil.copytree(locate("HuggingFaceTB/SmolLM2-360M-Instruct"), home / "weights")
    (home / "Modelfile").write_text(MODELFILE.format(weights=weights))
    try:
        with serving(["ollama", "serve"], environment, f"{url}/api/version", home):
            subprocess.run(["ollama", "create", "smol"], cwd=home, env=environment, check=True, timeout=600)
            yield url
    finally:
        for folder in (weights, home / "models"):
            shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture(scope="session")
def llama_cpp(ollama, tmp_path_factory):
    """The address of a real llama.cpp with the same model, which Ollama has converted to GGUF."""
    if not shutil.which("llama-server"):
        pytest.fail("There is no llama-server on the PATH. Run `make test-servers`, which installs it.")
    shown = httpx.post(f"{ollama}/api/show", json={"model": "smol"}, trust_env=False).json()
    [gguf] = re.findall(r"(?m)^FROM (.+)", shown["modelfile"])
    home, port = tmp_path_factory.mktemp("llama.cpp"), free_port()
    # conda-forge's build has no instructions for half precision, and takes seconds a token in it.
    weights = home / "smol.gguf"
    subprocess.run(["llama-quantize", gguf, weights, "F32", "1"], check=True, capture_output=True, timeout=600)
    command = ["llama-server", "--model", weights, "--host", "127.0.0.1", "--port", str(port), "--offline"]
    command += ["--chat-template", "chatml", "--threads", "1", "--parallel", "1", "--ctx-size", "1024"]
    with serving(command, os.environ | {"HOME": str(home)}, f"http://127.0.0.1:{port}/health", home):
        yield f"http://127.0.0.1:{port}"
    weights.unlink()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, environment, health, home):
    log = home / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not answers(health):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield
    finally:
        server.terminate()
        server.wait(timeout=60)


def answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.HTTPError:
        return False
