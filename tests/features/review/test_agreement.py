import pytest

import tipover
from tipover.features.review.agreement import Rated, Votes, fleiss_kappa

CELLS = ("accepted_yes", "accepted_no", "refused_yes", "refused_no")


def test_a_majority_is_more_than_half_of_all_votes():
    votes = [(2, 1, 0), (1, 2, 0), (1, 1, 0), (1, 0, 1), (0, 0, 3), (0, 0, 0)]
    assert [Votes(*own).majority for own in votes] == [True, False, None, None, None, None]


def test_one_clear_no_makes_a_variant_invalid():
    yes, no, tie = Votes(2), Votes(0, 2), Votes(1, 1)
    pairs = [(yes, yes), (tie, no), (no, yes), (yes, tie)]
    assert [Rated("typo", True, *pair).valid for pair in pairs] == [True, False, False, None]


def test_kappa_on_cases_worked_by_hand():
    # Agreement is 3/4 and chance (5/8)² + (3/8)², so kappa is 7/15. An item with one rater adds nothing.
    assert fleiss_kappa([(2, 0), (2, 0), (0, 2), (1, 1), (0, 1)]) == pytest.approx(7 / 15, abs=1e-4)
    assert fleiss_kappa([(1, 1), (1, 1)]) == -1
    assert fleiss_kappa([(3, 0), (0, 2)]) == 1
    assert fleiss_kappa([(2, 0), (3, 0)]) is fleiss_kappa([(1, 0), (0, 1)]) is fleiss_kappa([]) is None


def test_the_papers_votes_give_its_tables_5_and_6(shared):
    found = tipover.review_agreement(shared / "data/pairs/survey.csv")
    assert (found["items"], found["votes"]) == (383, 818)
    assert found["kappa"] == pytest.approx({"label": 0.49, "fluent": 0.57}, abs=0.005)

    def percent(row, *names):
        return [round(100 * row[name]["rate"], 1) for name in names]

    table_5 = {
        name: [*(row[cell] for cell in CELLS), *percent(row, "accuracy", "pass_precision")]
        for name, row in found["confusion"].items()
    }
    assert table_5["entailment_vs_label"] == [179, 10, 66, 42, 74.4, 94.7]
    assert table_5["loss_shift_vs_fluent"] == [209, 66, 13, 29, 75.1, 76.0]
    assert table_5["gate_vs_valid"][:3] == [127, 38, 38]
    assert {name: percent(row, "gate", "valid", "label", "fluent") for name, row in found["operators"].items()} == {
        "llm-ablate": [80.6, 74.1, 89.8, 95.5],
        "llm-inject": [37.3, 41.3, 78.1, 77.0],
        "prefix": [47.8, 23.9, 81.1, 42.1],
        "delete": [37.5, 19.3, 73.7, 43.5],
        "random-inject": [31.4, 8.6, 81.0, 21.7],
    }


def test_a_table_of_votes_may_come_from_a_spreadsheet(tmp_path, cli):
    counts = [f"{question}_{choice}_count" for question in ("label", "fluent") for choice in Votes._fields]
    path, header = tmp_path / "votes.csv", ";".join(["gate_accepts", *counts])
    rows = "TRUE;2.0;0;0;2;0;0\n;;;;;;\n1;0;2;0;2;0;0\n0;0;2;0;1;1;0\n"
    path.write_text(f"{header}\n{rows}", "utf-8-sig", newline="\r\n")
    assert "raters find 50% (95% interval 9% to 91%) valid" in cli("review", "agreement", path).out
    path.write_text(f"{header}\n1;2;0;0;2;0;0\n1;two;0;0;2;0;0\n")
    result = cli("review", "agreement", path)
    assert (result.status, "at row 1" in result.err) == (2, True)
