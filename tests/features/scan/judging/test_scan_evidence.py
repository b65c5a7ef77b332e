"""A scan passes only on what it has tested, and every view says the same."""

import json
import re
from types import SimpleNamespace

import pytest

import tipover
from tests.features.scan.judging.toys import KEYWORDS, TICKETS, Router, named, needs_its_stop, save, scan, summary_in
from tipover.runtime import clock

LIMIT = ("--max-failure-rate", "0.1")
UNSPACED = {
    "ja": "{}番の注文がまだ届いていません。返金してください。",
    "zh": "我的{}号订单还没有到，请给我退款。",
    "th": "คำสั่งซื้อ {} ของฉันยังไม่มาถึง ขอเงินคืนด้วย",
    "ar": "لم يصل الطلب رقم {} بعد، أريد استرداد المبلغ.",
    "mixed": "{}番のiPhoneがまだ届いていません。返金してください。",
}


def test_a_pass_is_repeated_everywhere(scan_everywhere, tickets, tmp_path):
    status, views = scan_everywhere(named("sturdy"), tickets, *LIMIT)
    assert status == 0 and all("0.0%, is within the limit of 10%" in view for view in views)
    assert summary_in(tmp_path / "run")["verdict"]["outcome"] == "passed"


def test_a_scan_that_was_cut_short_does_not_pass_and_says_what_it_rests_on(tmp_path, monkeypatch):
    model = Router(fault=needs_its_stop)
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: len(model.asked), process_time=lambda: 0))
    with pytest.raises(tipover.TipoverError, match=r"cut short, and format never ran.*Run it again") as error:
        scan(model, out=tmp_path, max_minutes=8, max_failure_rate=0.1)
    summary = error.value.result.summary
    assert summary["seeds"] and not summary["seeds_failed"] and summary["verdict"]["outcome"] == "none"
    assert f"rests on typo ({summary['seeds']} seeds). Not run: format." in summary["notices"][0]
    with pytest.raises(tipover.LimitExceeded):
        scan(model, out=tmp_path, max_failure_rate=0.1)


def test_nan_on_an_edit_is_a_failure_of_its_own_kind(scan_everywhere, tickets, tmp_path, cli):
    status, views = scan_everywhere(named("nan"), tickets, *LIMIT)
    assert status == 1 and all("crashed or gave no answer: 5" in view for view in views)
    failures = tipover.load_run(tmp_path / "run").failures
    assert {(f.variant_prediction, f.words) for f in failures} == {("(no answer)", ("refund",))}
    assert all("finite" in failure.error and "variant_confidence" not in failure.scores for failure in failures)
    suite, baseline = tmp_path / "suite.jsonl", ("--baseline", tmp_path / "baseline.json")
    tipover.make_suite(tmp_path / "run", suite)
    assert [cli("replay", named(name), suite).status for name in ("nan", "sturdy")] == [1, 0]
    assert cli("replay", named("nan"), suite, *baseline, "--update-baseline").status == 0


def test_a_crash_is_a_failure_whatever_the_gate_would_say():
    def model(texts):
        return Router()([text.encode("ascii").decode() for text in texts])

    run = scan(model, operator=[tipover.operator("typo")(lambda text: f"{text} Não!")])
    assert run.summary["seeds_failed"] == len(TICKETS) and "UnicodeEncodeError" in run.failures[0].error


def test_rows_that_get_no_answer_are_wrong_and_carry_no_pass(scan_everywhere, tickets, tmp_path):
    status, views = scan_everywhere(named("crashing"), tickets, "--max-failure-rate", "0.5")
    assert status == 2 and all("6 rows met an error" in view for view in views)
    assert summary_in(tmp_path / "run")["accuracy"]["rate"] == 24 / 30


@pytest.mark.parametrize("after", [0.3, 0.97])
def test_a_model_that_goes_down_is_an_error_and_no_failure(tmp_path, after):
    whole = scan(Router()).summary["queries"]

    def down(text, margin, batch):
        if len(model.asked) > whole * after:
            raise ConnectionError("refused")
        return margin

    model = Router(fault=down)
    with pytest.raises(tipover.TipoverError, match="stopped answering"):
        scan(model, out=tmp_path, max_failure_rate=0.5)
    assert [summary_in(tmp_path)[key] for key in ("failures", "verdict")] == [0, None]


@pytest.mark.parametrize("frame", UNSPACED.values(), ids=UNSPACED)
@pytest.mark.parametrize("limit", [LIMIT, ()])
def test_texts_that_no_operator_can_edit_do_not_pass(scan_everywhere, tmp_path, frame, limit):
    (tmp_path / "m.py").write_text("def model(texts):\n    return ['odd' if '1' in text else 'even' for text in texts]")
    rows = [(frame.format(number), "odd" if "1" in str(number) else "even") for number in range(30)]
    flags = ("--operator", "typo", "--operator", "format", "--language", "en", "--shortcuts", "off", *limit)
    status, views = scan_everywhere(f"py:{tmp_path / 'm.py'}:model", save(rows, tmp_path / "d.jsonl"), *flags, usual=())
    summary = summary_in(tmp_path / "run")
    assert (status, summary["skipped"], summary["failure_rate"]["rate"]) == (2, {"hardly_tested": 30}, None)
    assert all("othing was tested" in view for view in views)


def test_seeds_that_were_hardly_tested_leave_the_rate_and_the_headline_counts_them(scan_everywhere, tmp_path):
    rows = [*TICKETS, *((UNSPACED["ja"].format(number), "shipping") for number in range(25))]
    status, views = scan_everywhere(named("brittle"), save(rows, tmp_path / "d.jsonl"), "--max-failure-rate", "0.3")
    assert status == 1 and summary_in(tmp_path / "run")["failure_rate"]["rate"] == 0.5
    assert all("15 of 30 seeds" in view and re.search("hardly tested.*: 25", view) for view in views)


@pytest.mark.parametrize("others", [(), ("--operator", "typo")])
def test_the_headline_says_how_many_flips_were_refused_and_why(scan_everywhere, tickets, tmp_path, others):
    (tmp_path / "own.py").write_text(
        "import re, tipover\n"
        "swap = tipover.operator('typo')(lambda text: re.sub('refund|invoice|payment', 'thing', text))"
    )
    flags = ("--operator", f"py:{tmp_path / 'own.py'}:swap", *others, "--shortcuts", "off")
    status, views = scan_everywhere(named("sturdy"), tickets, *flags, usual=())
    assert status == 0 and "No failure was found" not in views[-1]
    assert all("The gate refused 15 flips: it is not one slip" in view for view in views)
    assert scan_everywhere(named("sturdy"), tickets, *flags, *LIMIT, usual=())[0] == (0 if others else 2)


def test_a_repeated_text_is_searched_once_and_is_one_observation():
    once, often = Router(), Router()
    scan(once, TICKETS[1:5])
    summary = scan(often, [(TICKETS[1][0], "shipping"), *TICKETS[1:5] * 50]).summary
    assert (summary["seeds"], summary["skipped"]) == (4, {"duplicate": 197})
    assert summary["failure_rate"]["ci"][1] == pytest.approx(0.49, abs=0.005)
    assert len(often.asked) < 1.2 * len(once.asked)
    with pytest.raises(tipover.TipoverError, match="Only 4 different texts were tested, and this limit takes 20"):
        scan(Router(), TICKETS[1:5] * 50, max_failure_rate=0.1)


def test_a_constant_model_does_not_pass_on_rows_of_its_one_label():
    rows = [(f"{text} Case {n}.", label) for n in range(2) for text, label in TICKETS if label == "billing"]
    assert scan(Router(), rows, max_failure_rate=0.1).summary["verdict"]["outcome"] == "passed"
    with pytest.raises(tipover.TipoverError, match="same answer"):
        scan(named("constant"), rows, max_failure_rate=0.1)


def test_a_finding_has_the_summarys_figure(cli, tmp_path):
    rows = [*TICKETS, ("My refunds are late.", "billing")]
    run = scan(Router([*KEYWORDS][:2], lambda text, margin, batch: 3 if "refunds" in text else margin), rows, tmp_path)
    seeds = run.summary["relations"]["typo"]["seeds_failed"]
    page = (tmp_path / "report.html").read_text("utf-8")
    cards = dict(map(reversed, re.findall(r"</span> (\d+) seeds?[^<]*</p>\s*<h3>(.+?)</h3>", page)))
    assert seeds == 11 and cards["One misspelt word changes the answer"] == "11"


def test_a_model_without_probabilities_is_given_no_confidence(scan_everywhere, tickets, tmp_path):
    import joblib
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    joblib.dump(make_pipeline(CountVectorizer(), LinearSVC()).fit(*zip(*TICKETS, strict=True)), tmp_path / "m.joblib")
    _, (terminal, *_) = scan_everywhere(tmp_path / "m.joblib", tickets)
    failures = list(map(json.loads, (tmp_path / "run/failures.jsonl").read_text().splitlines()))
    assert failures and not any("confidence" in name for failure in failures for name in failure["scores"])
    assert re.search("(billing → shipping|shipping → billing)  row", terminal)
