"""Suites: failures frozen as regression tests, one JSON object a line. docs/guarding.md describes the format."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tipover.core.errors import DataError
from tipover.core.hashing import stable_hash
from tipover.core.records import SAME, Failure, ModelInput, Seed
from tipover.engine.failures import json_line
from tipover.writing import kinds
from tipover.writing.whole import write_whole

FORMAT_VERSION = 2
#: A case with the usual expectation is still written in this, which every release reads.
_WITHOUT_EXPECTATIONS = 1

_REQUIRED = ("original", "variant", "label")
_KINDS = {
    **dict.fromkeys(("id", *_REQUIRED, "relation", "operator", "partner", "expect"), str),
    "partner_first": bool,
    "any_answer": bool,
}
#: The relation of a case that is an unedited row of another label, there to fail a constant model.
CONTROL = "control"


@dataclass(frozen=True, slots=True)
class SuiteCase:
    """It passes when the original gets `label`, and the variant what `expect` names: by default the same.

    `extra` keeps keys that the user added, such as a note.
    With `any_answer`, the variant once crashed a model, and only has to be answered: its meaning was never verified.
    """

    id: str
    original: str
    variant: str
    label: str
    relation: str = ""
    operator: str = ""
    partner: str | None = None
    partner_first: bool = False
    any_answer: bool = False
    expect: str = SAME
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def inputs(self) -> tuple[ModelInput, ModelInput]:
        seed = Seed(0, self.original, partner=self.partner, partner_first=self.partner_first)
        return seed.model_input(), seed.model_input(self.variant)


def case_of(failure: Failure) -> SuiteCase:
    """Without the row and the scores, which would change the file with every run."""
    shared = {name: getattr(failure, name) for name in _KINDS if name != "any_answer"}
    return SuiteCase(**shared, any_answer=bool(failure.error))


def control_of(seed: Seed, label: str) -> SuiteCase:
    name = stable_hash(seed.model_input(), seed.model_input())
    return SuiteCase(name, seed.text, seed.text, label, CONTROL, "", seed.partner, seed.partner_first)


def read_suite(path: Path) -> list[SuiteCase]:
    """A line that stands twice, as after a merge, counts once."""
    cases: dict[str, SuiteCase] = {}
    # Not splitlines, which also breaks at U+2028.
    for number, line in enumerate(read_text(path, "suite", "Make one with `tipover suite`").split("\n"), 1):
        if line.strip():
            case = _case(line, f"Line {number} of {path}")
            first = cases.setdefault(case.id, case)
            if (first.inputs, first.label, first.expect) != (case.inputs, case.label, case.expect):
                raise DataError(f"Line {number} of {path} has the id of another case, {case.id}. Remove one of them.")
    return list(cases.values())


def write_suite(path: Path, cases: Iterable[SuiteCase]) -> None:
    """In an order that depends on the cases alone, with the variants of one text together."""
    write_whole(path, map(_line, sorted(cases, key=lambda case: (case.original, case.id))), kinds.SUITE)


def read_text(path: Path, kind: str, remedy: str) -> str:
    if not path.is_file():
        raise DataError(f"There is no {kind} file {path}. {remedy}, or check the path.")
    content = path.read_bytes()
    try:
        return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{path} is not UTF-8 text, so it can't be a {kind}. Save it as UTF-8.") from None


def read_versioned(text: str, where: str, kind: str, newest: int, remedy: str) -> dict[str, Any]:
    try:
        record = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        conflict = "<<<<<<<" in text
        mending = "Settle the merge conflict in it" if conflict else f"Mend it, or name another {kind}"
        raise DataError(f"{where} is not valid JSON. {mending}.") from None
    if not isinstance(record, dict) or type(version := record.pop("format_version", None)) is not int:
        raise DataError(f"{where} has no format_version, so this is no {kind}. {remedy}.")
    if version > newest:
        raise DataError(f"{where} has format {version}, and this tipover reads up to {newest}. Upgrade tipover.")
    return record


def _case(line: str, where: str) -> SuiteCase:
    record = read_versioned(line, where, "suite", FORMAT_VERSION, "Make one with `tipover suite DIR --out FILE`")
    if type(record.get("label")) is int:
        record["label"] = str(record["label"])
    known = {name: value for name in _KINDS if (value := record.pop(name, None)) is not None}
    for name, kind in _KINDS.items():
        if not isinstance(known.get(name, kind()), kind) or (name in _REQUIRED and not known.get(name, "").strip()):
            raise DataError(f"{where} has no usable {name!r}. Give it as {'text' if kind is str else 'true or false'}.")
    case = SuiteCase(known.pop("id", ""), **known, extra=record)
    return case if case.id else replace(case, id=stable_hash(*case.inputs))


def _line(case: SuiteCase) -> str:
    known = {name: value for name in _KINDS if (value := getattr(case, name)) or (name, value) == ("partner", "")}
    if case.expect == SAME:
        del known["expect"]
    version = FORMAT_VERSION if "expect" in known else _WITHOUT_EXPECTATIONS
    return json_line({"format_version": version, **known, **case.extra})
