"""Both models get the same test, and what a comparison leaves out changes no verdict."""

import json
import shutil
from dataclasses import replace

import pytest

import tipover
from tests.features.scan.judging.toys import KEYWORDS, QUICK, TICKETS, Router, lean, needs_its_stop, scan
from tipover.core.edits import Edit
from tipover.features.scan.notices import NOT_THOROUGH
from tipover.features.scan.planning import make_toolkit
from tipover.helpers import sharing


def wrong_about(word):
    return lambda text, margin, batch: -margin if word in text and margin > 0 else margin


def numbers(rows):
    return sorted(row.row for row in rows)


def rows_with(*words, without="\0"):
    return [n for n, (text, _) in enumerate(TICKETS) if all(word in text for word in words) and without not in text]


@pytest.fixture(scope="module")
def models():
    return Router(["refund"], wrong_about("Nobody")), Router(["invoice"], wrong_about("Please check my payment"))


@pytest.fixture(scope="module")
def forwards(models):
    return tipover.compare(*models, TICKETS, **QUICK)


def test_the_rows_behind_the_verdict_are_named(forwards):
    rows = forwards.changed_rows
    assert numbers(rows["wrong"]) == rows_with("Please", "payment") and len(rows["right"]) == 3
    assert numbers(rows["break"]) == rows_with("invoice", without="Nobody")
    assert numbers(rows["hold"]) == rows_with("refund", without="Nobody")
    accuracy, rate = forwards.accuracy, forwards.failure_rate
    assert len(forwards.lost) == accuracy["only_old"] + rate["only_new"]
    assert len(forwards.gained) == accuracy["only_new"] + rate["only_old"]
    assert {(row.label, row.old, row.new) for row in forwards.lost} == {("billing", "billing", "shipping")}
    assert forwards.slices["label"]["billing"]["failure_rate"]["only_new"] == 4
    assert forwards.slices["label"]["shipping"]["failure_rate"]["only_new"] == 0


def test_swapping_the_models_mirrors_the_result(models, forwards):
    def swapped(row):
        return replace(
            row, old=row.new, new=row.old, old_confidence=row.new_confidence, new_confidence=row.old_confidence
        )

    backwards = tipover.compare(*reversed(models), TICKETS, **QUICK)
    assert (forwards.lost, forwards.gained) == ([*map(swapped, backwards.gained)], [*map(swapped, backwards.lost)])
    assert (forwards.fixed, forwards.introduced) == (backwards.introduced, backwards.fixed)
    assert (
        forwards.everyday["typo"]["old"] == backwards.everyday["typo"]["new"]
        and forwards.everyday["typo"]["old"]["rate"]
    )
    for one, other in ((forwards.accuracy, backwards.accuracy), (forwards.failure_rate, backwards.failure_rate)):
        assert (one["old"], one["new"], one["p"]) == (other["new"], other["old"], other["p"])


class Strongest(tipover.Operator):
    """It marks the word that the model leans on most, so two models are asked about different variants."""

    name, relation = "strongest", "format"

    def propose(self, targets):
        marks = (Edit(target.words[0].end, target.words[0].end, "  ") for target in targets)
        return [tipover.Proposal([tipover.Move((mark,), "")]) for mark in marks]


def test_a_failure_that_one_search_missed_does_not_make_that_model_better():
    def frail(text, margin, batch):
        return -margin if any(f"{word}  " in text for word in KEYWORDS) else margin

    def misleading(text, margin, batch):
        return frail(text, margin, batch) * (0.01 if "Please" not in text and "check" in text else 1)

    rows = [(f"Please check {word} {n} today", "billing") for n in range(4) for word in ("refund", "invoice")]
    rows += [(f"Please check parcel {n} today", "shipping") for n in range(4)]
    options = QUICK | {"operator": [Strongest]}
    old, new = Router(fault=frail), Router(fault=misleading)
    assert scan(old, rows, **options).summary["seeds_failed"] - scan(new, rows, **options).summary["seeds_failed"] == 4
    comparison = tipover.compare(old, new, rows, **options)
    assert (comparison.failure_rate["both"], comparison.gained, comparison.fixed) == (12, [], [])


def test_a_flip_into_another_label_than_the_target_breaks_no_seed():
    def model(wrong):
        return lambda texts: [
            {name: 0.8 if name == (text.split()[0] if "item" in text else wrong) else 0.1 for name in "abc"}
            for text in texts
        ]

    rows = [(f"{label} item {n}", label) for n in range(8) for label in "ac"]
    options = QUICK | {"operator": ["typo"], "from_label": "a", "to_label": "b"}
    comparison = tipover.compare(model("b"), model("c"), rows, **options)
    assert (comparison.verdict, comparison.failure_rate["only_old"], comparison.fixed) == ("better", 8, [])


def test_a_search_that_ends_when_its_seed_breaks_breaks_the_seeds_that_a_scan_does(tmp_path):
    model = Router(["refund", "invoice"], needs_its_stop)
    whole = scan(model)
    tipover.compare(model, Router(), TICKETS, tmp_path / "brief", **QUICK)
    tipover.compare(model, Router(), TICKETS, tmp_path / "whole", thorough=True, **QUICK)
    brief, thorough = (tipover.load_run(tmp_path / name / "old") for name in ("brief", "whole"))
    assert thorough.failures == whole.failures and NOT_THOROUGH not in thorough.summary["notices"]
    assert {f.row for f in brief.failures} == {f.row for f in whole.failures}
    assert brief.summary["queries"] < whole.summary["queries"] and NOT_THOROUGH in brief.summary["notices"]
    assert thorough.summary["remedies"] and not brief.summary["remedies"]
    everyday = [{name: own["everyday"] for name, own in run.summary["relations"].items()} for run in (brief, whole)]
    assert everyday[0] == everyday[1] and everyday[0]["format"]["changed"]
    # Its rate of one relation is too low, so no scan may take it over and hold it to a limit.
    with pytest.raises(tipover.TipoverError, match="holds another run: compare --thorough was False"):
        scan(model, out=brief.folder, max_failure_rate="format=0.9")


def test_a_row_that_one_model_gets_wrong_is_searched_for_neither_until_that_model_is_replaced(tmp_path):
    old, mistakes = Router(["refund"]), rows_with("Nobody")[:3]
    tipover.compare(old, Router(fault=wrong_about("Nobody")), TICKETS, tmp_path, **QUICK)
    assert {text for text in old.asked if "told" in text and lean(text) > 0} == {TICKETS[n][0] for n in mistakes}
    assert tipover.load_run(tmp_path / "old").summary["skipped"] == {"unpaired": 3}
    shutil.rmtree(tmp_path / "new")
    comparison = tipover.compare(old, Router(), TICKETS, tmp_path, **QUICK)
    assert (comparison.failure_rate["rows"], numbers(comparison.gained)) == (30, rows_with("refund"))


def test_a_worse_everyday_rate_is_told(tmp_path):
    comparison = tipover.compare(Router(), Router(fault=needs_its_stop), TICKETS, tmp_path, **QUICK)
    rates = comparison.everyday["format"]
    assert rates["new"]["rate"] == tipover.load_run(tmp_path / "new").summary["relations"]["format"]["everyday"]["rate"]
    assert rates["old"]["rate"] == 0 and list(comparison.worse_everyday) == ["format"]
    assert f"now changes {rates['new']['rate']:.0%} of answers" in (tmp_path / "report.html").read_text("utf-8")


def test_a_whole_scan_in_the_folder_is_kept_and_the_other_model_gets_the_same(tmp_path):
    scan(model := Router(["refund"]), out=tmp_path / "old")
    tipover.compare(model, Router(), TICKETS, tmp_path, **QUICK)
    assert tipover.load_run(tmp_path / "new").summary["settings"]["thorough"]


def test_a_seed_whose_only_failures_were_rejected_is_no_gain(tmp_path):
    models = Router(["refund"]), Router(["refund"])
    tipover.compare(*models, TICKETS, tmp_path, **QUICK)
    verdicts = {failure.id: "rejected" for failure in tipover.load_run(tmp_path / "new").failures}
    saved = tmp_path / "verdicts.json"
    saved.write_text(json.dumps({"format": "tipover-verdicts", "format_version": 1, "verdicts": verdicts}))
    tipover.import_review(tmp_path / "new", saved)
    comparison = tipover.compare(*models, TICKETS, tmp_path, **QUICK)
    assert (comparison.failure_rate["rows"], comparison.gained) == (25, [])


def test_helpers_are_loaded_once_and_read_no_text_twice(toolkit, monkeypatch):
    texts, read = ["A lamp.", "A chair.", "A lamp.", "A door."], []
    with sharing.sharing_helpers():
        first, second = make_toolkit({}).embeddings, make_toolkit({}).embeddings
    run = first.run
    monkeypatch.setattr(first, "run", lambda step, rows: read.append(len(rows)) or run(step, rows))
    first.embed(texts[:2])
    assert second.embed(texts) == pytest.approx(toolkit.embeddings.embed(texts), abs=0.01)
    assert read == [2, 1] and second.embed([]).shape == (0, 384) and toolkit.embeddings is not first


def test_every_remembered_method_is_some_helper_s():
    from tipover.helpers import embeddings, entailment, masked, names

    helpers = (embeddings.Embeddings, entailment.Entailment, masked.MaskedWords, names.NameFinder)
    assert [name for name in sharing.READINGS if not any(hasattr(helper, name) for helper in helpers)] == []
