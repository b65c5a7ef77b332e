"""Scans on a real Ray cluster of two nodes on loopback."""

import json
import os
import sqlite3
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

import tipover
from tests.servers.fakes import FakeServer
from tipover.core.errors import ModelError, OptionError, RunError

pytestmark = pytest.mark.servers

# Each call is logged with its node. A file called "die" kills the worker that takes it away, in mid-search.
MODEL = """
import os, signal, sys, time
from pathlib import Path

HERE = Path(__file__).parent
CALLS = 0

def classify(texts):
    global CALLS
    with (HERE / "asked").open("a") as asked:
        asked.write("\\n" * len(texts))
    if "ray" in sys.modules and os.getpid() != int((HERE / "driver").read_text()):
        CALLS += 1
        with (HERE / "calls").open("a") as calls:
            print(sys.modules["ray"].get_runtime_context().get_node_id(), os.getpid(), file=calls)
        time.sleep(0.02)
        if (HERE / "poison").exists() and len(texts) > 10:
            os.kill(os.getpid(), signal.SIGKILL)
        if CALLS > 8 and (HERE / "die").exists():
            (HERE / "die").rename(HERE / "died")
            os.kill(os.getpid(), signal.SIGKILL)
    shares = [0.9 if "wonderful" in text.split() else 0.2 for text in texts]
    return [{"good": share, "bad": 1 - share} for share in shares]
"""
ROWS = [
    (f"lamp number {n} is wonderful indeed", "good") if n % 3 else (f"lamp number {n} is broken", "bad")
    for n in range(480)
]
OPTIONS = {"operator": ["typo"], "budget": 30, "language": "en", "progress": False}


@pytest.fixture(scope="module")
def cluster():
    """Nothing leaves this machine, whatever Ray does by default."""
    assert "ray" not in sys.modules, "Ray reads its settings when it is imported."
    # A short path, as Ray's sockets go there.
    with (
        tempfile.TemporaryDirectory(prefix="ray") as home,
        FakeServer(lambda call: {}) as sink,
        pytest.MonkeyPatch.context() as patch,
    ):
        # Without this file the head asks the cloud providers' metadata addresses, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        settings = {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": sink.url,  # It would still report that they are off.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Loopback only, on any system.
        }
        for name, value in settings.items():
            patch.setenv(name, value)
        from ray.cluster_utils import Cluster

        nodes = Cluster()
        try:
            nodes.add_node(node_ip_address="127.0.0.1", include_dashboard=False, dashboard_agent_listen_port=0)
            nodes.add_node(node_ip_address="127.0.0.1")
            yield nodes
        finally:
            nodes.shutdown()


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "driver").write_text(str(os.getpid()))
    return f"py:{tmp_path / 'model.py'}:classify"


def stored(run):
    with closing(sqlite3.connect(run.folder / "run.sqlite")) as database:
        return [sorted(database.execute(f"SELECT * FROM {table}")) for table in ("rows", "flips", "tallies")]


def callers(folder):
    calls = folder / "calls"
    return [line.split() for line in calls.read_text().splitlines()] if calls.exists() else []


def test_a_killed_worker_loses_and_doubles_nothing(cluster, model, tmp_path):
    local = tipover.scan(model, ROWS, tmp_path / "local", **OPTIONS)
    (tmp_path / "die").touch()
    remote = tipover.scan(model, ROWS, tmp_path / "ray", ray=cluster.address, **OPTIONS)

    assert (tmp_path / "died").exists()
    assert len({node for node, _ in callers(tmp_path)}) == 2
    assert len(local.failures) > 100
    assert remote.failures == local.failures
    assert stored(remote) == stored(local)


def test_the_cap_holds_though_a_worker_dies(cluster, model, tmp_path):
    (tmp_path / "die").touch()
    summary = tipover.scan(model, ROWS[:200], ray=cluster.address, ray_workers=2, max_queries=3000, **OPTIONS).summary
    assert (tmp_path / "died").exists()
    assert 1000 < len((tmp_path / "asked").read_text().splitlines()) <= summary["queries"] <= 3000
    assert summary["complete"] and summary["cap"]["rationed"]


def test_a_function_is_sent_whole(cluster):
    def classify(texts):
        return ["good" if "wonderful" in text else "bad" for text in texts]

    local, remote = (tipover.scan(classify, ROWS[:30], **OPTIONS, **more) for more in ({}, {"ray": cluster.address}))
    assert remote.failures == local.failures != []


def test_rows_that_kill_every_worker_end_the_run(cluster, model, tmp_path):
    (tmp_path / "poison").touch()
    with pytest.raises(RunError, match="keep dying"):
        tipover.scan(model, ROWS[:20], ray=cluster.address, ray_workers=1, **OPTIONS)


def test_another_model_on_a_node_is_refused(cluster, tmp_path):
    share = f"share = 0.9 if os.getpid() == {os.getpid()} else 0.6"
    (tmp_path / "model.py").write_text(f"import os\n{share}\nf = lambda texts: [dict(a=share, b=1-share)] * len(texts)")
    with pytest.raises(ModelError, match="differs from the driver's"):
        tipover.scan(f"py:{tmp_path / 'model.py'}:f", ["a lamp"], ray=cluster.address, ray_workers=1, **OPTIONS)


def test_gpus_that_are_not_there_are_refused(cluster, model):
    with pytest.raises(OptionError, match="room for 0 workers"):
        tipover.scan(model, ROWS, ray=cluster.address, ray_gpus=1, **OPTIONS)


def test_a_study_has_the_cells_of_a_local_one(cluster, tmp_path):
    # Imported here, so that collecting this file does not load transformers.
    from tests.features.study.judges import make_judges
    from tests.models import tiny

    config = {
        "explainers": ["occlusion"],
        "operators": ["delete", "prefix"],
        "scan": {"language": "en", "precision": "exact", **make_judges(tmp_path)},
        "datasets": {"texts": {"data": [text for text, _ in ROWS[:12]]}},
        "models": {"tiny": {"classifier": str(tiny.save(tmp_path / "model", *tiny.make("gpt2")))}},
    }
    local = tipover.study(config, tmp_path / "local", progress=False)
    remote = tipover.study(config, tmp_path / "ray", ray=cluster.address, ray_workers=1, progress=False)

    counts = ["operator", "variants", "flips", "verified"]
    assert remote.to_pandas()[counts].equals(local.to_pandas()[counts])
    assert json.loads((remote.folder / "runs/texts/tiny/occlusion/summary.json").read_text())["variants"] > 12


def test_a_lost_node_loses_and_doubles_nothing(cluster, model, tmp_path):
    [node] = cluster.worker_nodes

    def remove_when_busy():
        deadline = time.monotonic() + 120
        while sum(call[0] == node.node_id for call in callers(tmp_path)) < 8 and time.monotonic() < deadline:
            time.sleep(0.02)
        node.kill_raylet()

    local = tipover.scan(model, ROWS, tmp_path / "local", **OPTIONS)
    (remover := threading.Thread(target=remove_when_busy)).start()
    remote = tipover.scan(model, ROWS, tmp_path / "ray", ray=cluster.address, **OPTIONS)
    assert not remover.is_alive()
    assert stored(remote) == stored(local)
