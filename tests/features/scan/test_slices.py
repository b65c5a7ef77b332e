import math
import re

import pytest

import tipover
from tests.features.scan import toys
from tipover.features.scan.terminal import show_summary
from tipover.relations.rule import RuleOperator
from tipover.report.console import out

WORDS = {"billing": "invoice", "shipping": "parcel", "account": "password"}


def router(texts):
    """A slip in "invoice" sends a text to shipping. Shipping holds, and "URGENT" sends anything to account."""
    answers = []
    for text in texts:
        scores = {label: 3.0 * (word in text) for label, word in WORDS.items()}
        scores["shipping"] += 1
        scores["account"] += 3 * ("pas" in text or "word" in text) + 2.5 * text.count("URGENT") - 1
        total = sum(map(math.exp, scores.values()))
        answers.append({label: math.exp(score) / total for label, score in scores.items()})
    return answers


class Urgent(RuleOperator):
    """It takes two moves to reach account, and the first ones lead away to shipping."""

    name, relation, max_moves, first_look = "urgent", "urgency", 2, 20

    def moves(self, target):
        end = len(target.text)
        edits = [tipover.Edit(w.start, w.end, w.text.upper()) for w in target.words[:2]]
        return [tipover.Move((e,)) for e in (*edits, tipover.Edit(0, 0, "URGENT "), tipover.Edit(end, end, " URGENT"))]


class Urgency(tipover.Relation):
    name, trusted = "urgency", True

    def operators(self, toolkit):
        return [Urgent]


def tickets(count=25):
    rows = [
        {"text": f"My {word} {number} is not here", "label": label, "Channel": "mail" if label == "billing" else "chat"}
        for label, word in WORDS.items()
        for number in range(count)
    ]
    return [*rows, {"text": "An invoice, by fax", "label": "billing", "Channel": "<b>fax|`x`"}]


def scan(rows=None, out=None, **options):
    return toys.scan(router, rows or tickets(), out, **{"operator": ["typo"]} | options)


def test_the_worst_slice_comes_first_and_one_seed_does_not_outrank_many(tmp_path):
    run = scan(out=tmp_path, by="channel", markdown=tmp_path / "scan.md")
    slices = toys.summary_of(tmp_path)["slices"]
    assert list(slices) == ["label", "language", "Channel"]
    billing, *others = slices["label"].values()
    assert (billing["seeds"], billing["seeds_failed"], billing["commonest_answer"]) == (26, 26, "shipping")
    assert billing["stands_out"] and not any(own["stands_out"] or own["seeds_failed"] for own in others)
    assert list(slices["Channel"]) == ["mail", "<b>fax|`x`", "chat"]
    assert not slices["Channel"]["<b>fax|`x`"]["stands_out"]
    assert slices["language"]["en"]["failure_rate"] == run.summary["failure_rate"]
    page, markdown = ((tmp_path / name).read_text() for name in ("report.html", "scan.md"))
    assert "&lt;b&gt;fax" in page and "<b>fax" not in page and "beyond chance: billing" in page
    assert "| `mail` | `25 of 25 (100%)` |" in markdown and "`` <b>fax¦`x` ``" in markdown


def test_a_label_with_no_seed_is_shown_with_no_rate():
    rows = [*tickets(5), {"text": "My parcel is late", "label": "account"}]
    rows = [row for row in rows if "password" not in row["text"]]
    account = scan(rows).summary["slices"]["label"]["account"]
    assert (account["rows"], account["misclassified"], account["failure_rate"]["rate"]) == (1, 1, None)


def test_columns_and_limits_can_be_added_to_a_finished_run(tmp_path):
    queries = scan(out=tmp_path).summary["queries"]
    again = scan(out=tmp_path, max_failure_rate="channel:chat=0.1").summary
    assert again["queries"] < 1.11 * queries and again["slices"]["Channel"]["chat"]["seeds"] == 50
    with pytest.raises(tipover.TipoverError, match="--from-label was unset and is billing"):
        scan(out=tmp_path, from_label="billing")


def test_from_label_searches_no_other_row():
    asked = []
    run = toys.scan(
        lambda texts: asked.extend(texts) or router(texts), tickets(), operator="typo", from_label="BILLING"
    )
    assert run.summary["seeds"] == 26 and run.summary["skipped"] == {"other_label": 50}
    assert run.summary["accuracy"]["rate"] == 1 and list(run.summary["slices"]["label"]) == ["billing"]
    assert {text for text in asked if "parcel" in text} <= {row["text"] for row in tickets()}
    assert "Only rows of these labels were searched: billing." in run.summary["notices"]


def test_to_label_leads_the_search_past_a_nearer_label():
    rows = tickets(4)
    anywhere, there = (scan(rows, operator=[Urgency], **options) for options in ({}, {"to_label": "account"}))
    assert {f.variant_prediction for f in anywhere.failures if f.label == "billing"} == {"shipping"}
    assert {(f.variant_prediction, f.expect) for f in there.failures} == {("account", "same")}
    assert there.summary["seeds_failed"] == 9 and there.summary["skipped"] == {"other_label": 4}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to_label": "acount"}, "no label 'acount'"),
        ({"from_label": "billing", "to_label": "billing"}, "--from-label and --to-label leave"),
        ({"by": "region"}, "no column 'region'"),
        ({"max_failure_rate": "wording=0.1"}, "'wording'. Choose from: typo"),
        ({"max_failure_rate": "0,1"}, "two limits"),
        ({"max_failure_rate": "typo=10%"}, "from 0 to 1"),
        ({"max_failure_rate": "label:biling=0.1"}, "No row that was searched has the label biling"),
        ({"max_failure_rate": {"channel:<b>fax|`x`": 1}}, "Only 1 different texts"),
    ],
)
def test_what_could_not_fail_is_refused(options, message):
    with pytest.raises(tipover.TipoverError, match=message) as error:
        scan(tickets(3), **options)
    assert not isinstance(error.value, tipover.LimitExceeded)


def test_a_limit_on_a_slice_or_a_relation(tmp_path):
    def rare(text):
        return text + "!" if " 1 " in text else None

    def held_to(limits):
        return scan(out=tmp_path, operator=["typo", rare], max_failure_rate=limits).summary["verdict"]

    passed = held_to("0.5,label:Shipping=0.1,typo=0.4")
    assert passed["outcome"] == "passed" and list(passed["parts"]) == ["label:Shipping", "typo"]
    for limits, statement in (
        ([0.5, "label:billing=0.5"], "of label billing, 100.0%"),
        ({"typo": 0.3}, "of typo, 34.2%"),
    ):
        with pytest.raises(tipover.LimitExceeded, match=statement):
            held_to(limits)
    with pytest.raises(tipover.TooLittleEvidence, match="Only 3 different texts"):
        held_to("wording=0.1")


def test_every_relation_that_breaks_a_seed_is_counted():
    def breaker(number):
        def edit(text):
            return text.replace("invoice", f"bill{number}")

        edit.__name__ = f"edit{number}"
        return tipover.operator(f"rule{number}", trusted=True)(edit)

    summary = scan(tickets(3), operator=list(map(breaker, range(5)))).summary
    assert [own["seeds_failed"] for own in summary["relations"].values()] == [4] * 5


def test_a_narrow_terminal_drops_columns_before_it_folds_a_label(tmp_path, capsys, monkeypatch):
    names = {
        "billing": "balance_not_updated_after_bank_transfer",
        "shipping": "wrong_exchange_rate_for_cash_withdrawal",
    }

    def renamed(texts):
        return [{names.get(label, label): own for label, own in answer.items()} for answer in router(texts)]

    rows = [(row["text"], names.get(row["label"], row["label"])) for row in tickets()]
    run = tipover.scan(renamed, rows, tmp_path, operator="typo", shortcuts=False, progress=False)
    for width, is_whole in ((80, False), (140, True)):
        monkeypatch.setattr(out, "_width", width)
        show_summary(run.summary, [])
        shown = capsys.readouterr().out
        assert re.search(rf"^{names['billing']} +26 of 26 \(100%\) +\d+% to 100%", shown, re.MULTILINE)
        assert ("mostly to" in shown) == is_whole
