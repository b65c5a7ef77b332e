"""docs/rules.md, followed as a user would."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

import tipover

GUIDE = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
MODELS = """
def router(calmed_by, *signs):
    def model(texts):
        shares = [0.1 + 0.8 * any(s in t for s in signs) * (1 - 0.3 * (calmed_by in t)) for t in texts]
        return [{"urgent": share, "routine": 1 - share} for share in shares]
    return model

old, new = router("cancel", "account"), router("?", "account", "acct")
"""
ROWS = [
    (f"My {thing} {n} is locked.", label)
    for n in range(12)
    for thing, label in (("account", "urgent"), ("box", "routine"))
]
QUIET = {"progress": False, "shortcuts": False, "language": "en"}


def router(texts):
    return ["urgent" if "$5" in text else "routine" for text in texts]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rules.py").write_text(re.search(r"(?s)```python\n(.*?)```", GUIDE)[1])
    Path("models.py").write_text(MODELS)
    Path("dev.csv").write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in ROWS))


def test_rules_hold_from_a_scan_to_pytest(cli, project, capsys):
    rules = ("--operator", "py:rules.py:abbreviate", "--operator", "py:rules.py:threaten", "--shortcuts", "off")
    scanned = cli("scan", "py:models.py:old", "dev.csv", *rules, "--out", "run", "--max-failure-rate", "threat=0")
    assert scanned.status == 1 and "of threat, 50.0%" in scanned.out and "trusted, not verified" in scanned.out
    assert cli("suite", "run", "--out", "rules.jsonl").status == 0
    assert "Failures: 24" in cli("replay", "py:models.py:old", "rules.jsonl").out
    assert cli("replay", "py:models.py:new", "rules.jsonl").status == 0
    assert cli("compare", "py:models.py:new", "py:models.py:old", "dev.csv", *rules, "--out", "both").status == 1
    assert len(json.loads(Path("both/comparison.json").read_text())["introduced"]) == 24
    for model, outcome in (("old", "12 failed"), ("new", "12 passed")):
        pytest.main(["rules.jsonl", f"--tipover-model=py:models.py:{model}", "-k", "threat", "-q", "--tb=no"])
        assert outcome in capsys.readouterr().out


def test_replay_loads_an_expectation_by_name(cli, project):
    Path("own.py").write_text("import tipover\nclass Calmer(tipover.Expectation):\n def margin(s, a, b): return -1")
    cases = ({"original": text, "variant": text + "!", "label": label, "expect": "Calmer"} for text, label in ROWS[:2])
    Path("suite.jsonl").write_text("".join(json.dumps({"format_version": 2} | case) + "\n" for case in cases))
    replay = ("replay", "py:models.py:new", "suite.jsonl")
    assert "--expectation" in cli(*replay).err
    assert cli(*replay, "--expectation", "py:own.py:Calmer").status == 1


def test_a_trusted_rule_may_edit_a_price_but_not_what_the_user_protects():
    @tipover.operator("prices", trusted=True)
    def spell_out(text):
        return text.replace("$5", "five dollars")

    assert spell_out("$5") == "five dollars"
    rows = ["You took $5 from me", "Acme took $5 twice", "Hello"]
    assert tipover.scan(router, rows, operator=spell_out, **QUIET).summary["seeds_failed"] == 2
    assert tipover.scan(router, rows, operator=spell_out, protect="took $5 twice", **QUIET).summary["seeds_failed"] == 1


def test_every_variant_of_a_rule_is_tried():
    def model(texts):
        shares = [0.01 if "39" in text else 0.999 - len(text) / 1e5 for text in texts]
        return [{"yes": share, "no": 1 - share} for share in shares]

    @tipover.operator("numbered", trusted=True)
    def numbered(text):
        return (f"{text} {number}" for number in range(40))

    assert [f.variant for f in tipover.scan(model, ["Ticket"], operator=numbered, **QUIET).failures] == ["Ticket 39"]


def test_an_expectation_that_a_suite_would_change_is_refused():
    @dataclass(frozen=True)
    class Falls(tipover.Expectation):
        by: float = 0.1

        def margin(self, before, after):
            return self.by

    class Child(Falls):
        pass

    assert (Falls.name, Child.name) == ("Falls", "Child")
    tipover.operator("fall", expect=Falls())
    with pytest.raises(tipover.TipoverError, match="other settings"):
        tipover.operator("fall", expect=Falls(by=0.3))
    with pytest.raises(tipover.TipoverError, match="name of its own"):
        type("Mine", (Falls,), {"name": "same"})
