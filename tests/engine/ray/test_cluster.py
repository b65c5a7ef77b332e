import socket

import pytest

from tipover.core.errors import OptionError
from tipover.engine.ray.cluster import Allotment, allot
from tipover.engine.ray.options import RayOptions

NODES = [
    {"Alive": True, "Resources": {}},
    {"Alive": True, "Resources": {"CPU": 8.0}},
    {"Alive": True, "Resources": {"CPU": 16.0, "GPU": 2.0}},
    {"Alive": False, "Resources": {"CPU": 16.0, "GPU": 2.0}},
]


@pytest.mark.parametrize(
    ("options", "threads", "expected"),
    [
        ({}, None, Allotment(2, 8, 0)),
        ({"ray_workers": 8}, None, Allotment(8, 2, 0)),
        ({}, 12, Allotment(1, 12, 0)),
        ({"ray_gpus": 1}, None, Allotment(2, 8, 1)),
        ({"ray_gpus": 0.5}, 2, Allotment(4, 2, 0.5)),
    ],
)
def test_workers_get_what_the_living_nodes_have(options, threads, expected):
    assert allot(NODES, RayOptions("auto", **options), threads) == expected


@pytest.mark.parametrize("options", [{"ray_gpus": 4}, {"ray_workers": 25}, {"ray_gpus": 1, "ray_workers": 3}])
def test_what_ray_would_wait_for_is_refused(options):
    with pytest.raises(OptionError, match="has room for"):
        allot(NODES, RayOptions("auto", **options), None)


@pytest.mark.parametrize("options", [{"ray_gpus": 1}, {"ray": "local"}, {"ray": "auto", "ray_gpus": 1.5}])
def test_bad_options(options):
    with pytest.raises(OptionError, match="--ray"):
        RayOptions(**options)


def test_an_address_with_no_cluster_is_told_at_once(cli, tmp_path):
    (tmp_path / "model.py").write_text("def f(texts): return ['a' for _ in texts]")
    (tmp_path / "data.txt").write_text("a lamp\n")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        flags = ["--out", tmp_path / "run", "--operator", "typo", "--ray", f"127.0.0.1:{closed.getsockname()[1]}"]
        result = cli("scan", f"py:{tmp_path / 'model.py'}:f", tmp_path / "data.txt", *flags)
    assert result.status == 2
    assert "No Ray cluster answers" in result.err
    assert not (tmp_path / "run").exists()
