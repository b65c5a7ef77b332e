"""A replay as JUnit XML, in the form that GitLab, Jenkins and GitHub's reporter actions all read."""

import re
from collections import Counter
from xml.etree import ElementTree

from tipover.features.guard.cases import details
from tipover.features.guard.outcomes import Outcome, Replay
from tipover.report.console import printable
from tipover.report.diffs import clipped

_ELEMENTS = {"failed": "failure", "unsteady": "error", "known": "skipped"}
_LONGEST_NAME = 80


def junit_xml(replay: Replay) -> str:
    # Cases are answered in batches, so each gets an equal part of the time.
    seconds = replay.seconds / len(replay.outcomes)
    tests = [_test(replay.suite, outcome, seconds) for outcome in replay.outcomes]
    if replay.ruling.outcome == "none":
        tests.append(_no_verdict(replay.suite, replay.ruling.text))
    return _document(replay.suite, tests, replay.seconds)


def aborted_junit(message: str) -> str:
    return _document("replay", [_no_verdict("replay", message)], 0)


def _test(suite: str, outcome: Outcome, seconds: float) -> ElementTree.Element:
    case = outcome.case
    # Readers keep only the first of two tests with one name, so the id leads.
    name = f"{case.id} {clipped(' '.join(case.variant.split()), _LONGEST_NAME)}"
    group = ".".join(filter(None, [suite, case.relation]))
    test = ElementTree.Element("testcase", classname=_legal(group), name=_legal(name), time=f"{seconds:.4f}")
    if tag := _ELEMENTS.get(outcome.status):
        message = "known failure: " * (outcome.status == "known") + outcome.message
        ElementTree.SubElement(test, tag, message=_legal(message)).text = _legal(details(outcome))
    return test


def _no_verdict(suite: str, message: str) -> ElementTree.Element:
    test = ElementTree.Element("testcase", classname=_legal(suite), name="enough evidence for a verdict", time="0")
    ElementTree.SubElement(test, "error", message=_legal(message)).text = _legal(message)
    return test


def _document(name: str, tests: list[ElementTree.Element], seconds: float) -> str:
    tags = Counter(child.tag for test in tests for child in test)
    counts = {"tests": len(tests), "failures": tags["failure"], "errors": tags["error"], "skipped": tags["skipped"]}
    totals = {key: str(count) for key, count in counts.items()} | {"time": f"{seconds:.3f}"}
    root = ElementTree.Element("testsuites", totals, name="tipover")
    ElementTree.SubElement(root, "testsuite", totals, name=_legal(name)).extend(tests)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _legal(text: str) -> str:
    """ElementTree writes characters that XML forbids, and then no parser reads the file."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
