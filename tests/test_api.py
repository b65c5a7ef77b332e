"""What editors, type checkers, help() and notebooks get."""

import inspect
import pickle
import pydoc
import re
import runpy
from pathlib import Path

import pytest

import tipover
from tests.features.scan import toys
from tipover.core.options import option_names

ROOT = Path(__file__).parents[1]
FUNCTIONS = {name: inspect.unwrap(own) for name in dir(tipover) if inspect.isfunction(own := getattr(tipover, name))}
WITH_OPTIONS = [name for name, function in FUNCTIONS.items() if inspect.getfullargspec(function).varkw]


@pytest.mark.parametrize("name", WITH_OPTIONS)
def test_a_signature_has_just_the_options_that_its_function_takes(name, monkeypatch):
    class Takes(Exception):
        pass

    def tell(values, *groups):
        raise Takes(*option_names(*groups))

    public, own = getattr(tipover, name), inspect.signature(FUNCTIONS[name]).parameters
    monkeypatch.setitem(FUNCTIONS[name].__globals__, "refuse_unknown", tell)
    with pytest.raises(Takes) as taken:
        public(*[None for p in own.values() if p.kind is p.POSITIONAL_OR_KEYWORD])
    assert set(inspect.signature(public).parameters) == {*own, *taken.value.args} - {"options"}
    shown = pydoc.plain(pydoc.render_doc(public))
    assert all(re.search(rf"(?m)^ +{option}: [\w']", shown) for option in taken.value.args)
    assert pickle.loads(pickle.dumps(public)) is public


def test_the_stub_is_that_of_the_code():
    script = runpy.run_path(str(ROOT / "scripts" / "stub.py"))
    assert script["STUB"].read_text("utf-8") == script["render"](), "Run scripts/reference.py."


def test_a_type_checker_takes_good_calls_and_refuses_bad_ones(tmp_path, monkeypatch):
    from mypy import api

    good = [
        "run: tipover.Run = tipover.scan('m', 'd', Path('o'), budget=20, text=['a'], template=Path('p'), operator=len)",
        "told: tipover.Forecast = tipover.scan('m', 'd', dry_run=True, label_map={0: 'no'})",
    ]
    bad = [
        "tipover.scan('m', 'd', budgte=20)",
        "tipover.load_model('m', threads='2')",
        "tipover.train('m', 'd', 'o', x=1)",
    ]
    (tmp_path / "use.py").write_text("\n".join(["import tipover; from pathlib import Path", *good, *bad]))
    # The stub alone: following its imports into the package would take a minute.
    (tmp_path / "tipover.pyi").write_text((ROOT / "src" / "tipover" / "__init__.pyi").read_text("utf-8"))
    monkeypatch.chdir(tmp_path)
    said = api.run(["--ignore-missing-imports", "--no-site-packages", "use.py"])[0]
    assert set(re.findall(r"use.py:(\d): error", said)) == {"4", "5", "6"}, said


def test_metrics_are_flat_and_the_manuals_example_logs_them_to_mlflow(tmp_path, monkeypatch):
    for name, value in {"DISABLE_TELEMETRY": "true", "TRACKING_URI": (tmp_path / "mlruns").as_uri()}.items():
        monkeypatch.setenv(f"MLFLOW_{name}", value)
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    monkeypatch.chdir(tmp_path)
    names = {"good": "<ok>/..", "bad": "<ok>/.?"}
    rows = [(text, names[label]) for text, label in toys.reviews(20)]
    run = toys.scan(toys.Reviewer(), rows, label_map={theirs: ours for ours, theirs in names.items()})
    [example] = re.findall(r"(?s)```python\n(import mlflow.*?)```", (ROOT / "docs" / "extending.md").read_text("utf-8"))
    exec(example, scope := {"run": run})
    logged = scope["mlflow"].last_active_run()
    assert logged.data.metrics == run.metrics
    rate = run.summary["failure_rate"]
    assert [run.metrics[f"failure_rate{end}"] for end in ("", ".low", ".high")] == [rate["rate"], *rate["ci"]]
    assert sum(x for name, x in run.metrics.items() if re.fullmatch(r"slices\.label\.[^.]*\.seeds", name)) == 18
    assert [path.read_bytes() for path in tmp_path.rglob("report.html")] == [(run.folder / "report.html").read_bytes()]
