"""Runs suites under pytest, one test a case.

pytest loads this file in every project whose environment has tipover, so the rest is imported only for a suite.
"""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from tipover.features.guard.outcomes import Outcome

_SETTINGS = {
    "model": "the classifier: a hub name, folder, file, address or py:FILE.py:NAME",
    "suite": "a file made by `tipover suite`",
    "baseline": "known failures, which count as xfail",
    "label_map": "the model's label for each of the suite's, as SUITE=MODEL,...",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tipover", "regression suites for text classifiers")
    for name, meaning in _SETTINGS.items():
        group.addoption(f"--tipover-{name.replace('_', '-')}", help=meaning)
        parser.addini(f"tipover_{name}", meaning)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "tipover: a case of a tipover suite")


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    # A suite in the configuration file joins a run of everything, but not a run of tests that the user picked.
    wanted = config.getoption("tipover_suite") or config.args_source != pytest.Config.ArgsSource.ARGS
    if wanted and (suite := _setting(config, "suite")):
        config.args = [*config.args, suite]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "SuiteFile | None":
    suite = _setting(parent.config, "suite")
    named = file_path.suffix == ".jsonl" and parent.session.isinitpath(file_path) and _setting(parent.config, "model")
    if named or (suite and file_path.name == Path(suite).name and file_path.resolve() == Path(suite).resolve()):
        return SuiteFile.from_parent(parent, path=file_path)
    return None


def _setting(config: pytest.Config, name: str) -> str | None:
    """Paths in the configuration file start from its folder, wherever pytest is run."""
    if typed := config.getoption(f"tipover_{name}"):
        return str(typed)
    if not (saved := str(config.getini(f"tipover_{name}"))):
        return None
    home = config.inipath.parent if config.inipath else config.rootpath
    if saved.startswith("py:") and ".py:" in saved:
        return f"py:{home / saved.removeprefix('py:')}"
    return (
        str(home / saved) if name in ("suite", "baseline") or (name == "model" and (home / saved).exists()) else saved
    )


class SuiteFile(pytest.File):
    def collect(self) -> Iterator["SuiteItem"]:
        from tipover.core.errors import TipoverError
        from tipover.features.guard.replay import read_cases

        if not _setting(self.config, "model"):
            raise self.CollectError("A tipover suite needs a model. Give --tipover-model, or set tipover_model.")
        try:
            cases = read_cases(self.path)
        except TipoverError as error:
            raise self.CollectError(str(error)) from None
        for case in cases:
            item = SuiteItem.from_parent(self, name="-".join(filter(None, [case.relation, case.id])), case_id=case.id)
            item.add_marker("tipover")
            yield item

    @cached_property
    def outcomes(self) -> "dict[str, Outcome] | str":
        """All cases in one batch, when the first runs. An error is kept, so that the model is tried only once."""
        from tipover.core.errors import TipoverError
        from tipover.features.guard.replay import replay

        model, baseline, label_map = (_setting(self.config, name) for name in ("model", "baseline", "label_map"))
        try:
            result = replay(model, self.path, baseline=baseline, label_map=label_map, progress=False)
        except TipoverError as error:
            return str(error)
        if result.ruling.outcome == "none" and not result.failures:
            return result.verdict
        return {outcome.case.id: outcome for outcome in result.outcomes}


class SuiteItem(pytest.Item):
    def __init__(self, *, case_id: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._case_id = case_id

    def setup(self) -> None:
        assert isinstance(self.parent, SuiteFile)
        if isinstance(outcomes := self.parent.outcomes, str):
            pytest.fail(outcomes, pytrace=False)
        self._outcome = outcomes[self._case_id]

    def runtest(self) -> None:
        from tipover.features.guard.cases import details, heading

        if self._outcome.status == "known":
            pytest.xfail(f"known failure {heading(self._outcome)}")
        if self._outcome.status in ("failed", "unsteady"):
            pytest.fail(details(self._outcome), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
