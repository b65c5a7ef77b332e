"""What a scan asks, counted by the model itself."""

import re
from collections import Counter

import numpy as np
import pytest

import tipover
from tests.features.scan import toys
from tests.models import tiny
from tests.models.test_prompted import PROMPT, scored
from tests.servers.fakes import FakeLlm
from tipover.core.errors import RunError
from tipover.core.meter import Meter, OutOfQueries, metering

ROWS = toys.reviews(60)


class Subclassed(tipover.Classifier):
    name, labels = "subclassed", ("bad", "good")

    def __init__(self, reviewer):
        self.reviewer = reviewer

    def logits(self, inputs, *, exact=False):
        return np.log([[shares["bad"], shares["good"]] for shares in self.reviewer(list(inputs))])


def labels_of(reviewer):
    return lambda texts: [max(shares, key=shares.get) for shares in reviewer(texts)]


every_kind = pytest.mark.parametrize("wrap", [lambda reviewer: reviewer, Subclassed, labels_of])


@every_kind
def test_a_text_is_asked_again_only_alone_to_test_steadiness(wrap):
    batches = []
    reviewer = toys.Reviewer(batches.append)
    run = toys.scan(wrap(reviewer), ROWS, shortcuts=True)
    assert run.summary["queries"] == len(reviewer.asked) and run.summary["shortcuts"]["queries"] > 50
    assert max(Counter(text for batch in batches if len(batch) > 1 for text in batch).values()) == 1
    again = {text for text, count in Counter(reviewer.asked).items() if count > 1}
    drawn = sum(own["everyday"]["changed"] for own in run.summary["relations"].values())
    assert len(again - {text for text, _ in ROWS} - flipped(run)) <= drawn


def flipped(run):
    from tipover.core.edits import apply_edits
    from tipover.engine.store import open_store

    with open_store(run.folder) as store:
        return {apply_edits(case.seed.text, trial.edits) for case in store.cases() for trial in case.flips}


def test_a_reply_that_cannot_be_read_costs_its_batch_nothing():
    from tipover.core.answers import ask

    asked = []
    model = tipover.load_model(lambda texts: asked.extend(texts) or [None if x == "e" else "ok" for x in texts])
    assert [bool(answer.error) for answer in ask(model, list("abcdefgh"))] == [x == "e" for x in "abcdefgh"]
    assert asked == list("abcdefgh")


@every_kind
@pytest.mark.parametrize("cap", [320, 700])
def test_a_cap_is_spread_over_all_seeds_and_operators(wrap, cap):
    reviewer = toys.Reviewer()
    summary = toys.scan(wrap(reviewer), ROWS, max_queries=cap, shortcuts=True).summary
    assert cap / 2 < summary["queries"] == len(reviewer.asked) <= cap
    assert summary["complete"] and summary["seeds"] + summary["skipped"]["misclassified"] >= 58
    assert min(own["seeds"] for own in summary["operators"].values()) >= 10
    assert summary["shortcuts"]["skipped"] == "too_few_queries"
    assert any("--max-queries held the search back" in notice for notice in summary["notices"])


def test_a_large_cap_changes_nothing_and_one_that_binds_keeps_a_part_for_shortcuts():
    free, ample = (toys.scan(toys.Reviewer(), ROWS[:30], max_queries=cap) for cap in (None, 100_000))
    assert (ample.failures, ample.summary["queries"]) == (free.failures, free.summary["queries"])
    assert not ample.summary["cap"]["rationed"]
    rows = [(f"{text} That is note {n}.", label) for n in range(3) for text, label in toys.reviews(70)]
    summary = toys.scan(
        reviewer := toys.Reviewer(), rows, max_queries=4300, shortcuts=True, operator=["typo", "format"]
    ).summary
    assert summary["cap"]["rationed"] and summary["shortcuts"]["skipped"] is None and len(reviewer.asked) <= 4300


def test_a_cap_too_small_for_all_rows_tests_a_sample_and_goes_on_when_raised(tmp_path):
    reviewer = toys.Reviewer()
    summary = toys.scan(reviewer, ROWS, tmp_path, max_queries=100).summary
    assert len(reviewer.asked) <= 100 and summary["seeds"] >= 10 and summary["skipped"]["not_reached"] >= 40
    assert not summary["complete"] and any("Raise --max-queries" in notice for notice in summary["notices"])
    summary = toys.scan(reviewer, ROWS, tmp_path, max_queries=900).summary
    assert summary["complete"] and summary["queries"] == len(reviewer.asked) <= 900


@pytest.mark.parametrize("cap", [100, 320])
def test_a_starved_scan_passes_no_limit(cap):
    with pytest.raises(tipover.TooLittleEvidence, match="--max-queries"):
        toys.scan(toys.Reviewer(), ROWS, max_queries=cap, max_failure_rate=1)


def test_the_cap_holds_over_crashes_and_sittings(tmp_path):
    class Killed(BaseException):
        """Nothing catches it, so nothing is saved on the way out."""

    sitting = []

    def die(texts):
        sitting.extend(texts)
        if len(sitting) > 150:
            reviewer.asked += texts
            raise Killed

    reviewer, ends = toys.Reviewer(die), []
    for _ in range(10):
        sitting.clear()
        try:
            ends.append(toys.scan(reviewer, ROWS, tmp_path, max_queries=800).summary["queries"])
        except Killed:
            ends.append(None)
    assert ends[0] is None and 700 < ends[-1] == len(reviewer.asked) <= 800


def test_a_spent_run_shows_its_results_but_gives_no_verdict_on_a_model_it_cannot_ask(tmp_path, caplog):
    reviewer = toys.Reviewer()
    first = toys.scan(reviewer, ROWS, tmp_path, max_queries=700)
    failures, spent = first.failures, first.summary["queries"]
    assert toys.scan(reviewer, ROWS, tmp_path, max_queries=spent).failures == failures
    assert "too few to check the model" in caplog.text
    for other in ({"max_failure_rate": 1}, {"budget": 11}):
        with pytest.raises(RunError, match="too few to check the model"):
            toys.scan(reviewer, ROWS, tmp_path, max_queries=spent, **other)
    assert len(reviewer.asked) == spent


def test_a_noisy_models_repeats_stay_under_the_cap():
    random, reviewer = np.random.default_rng(0), toys.Reviewer()

    def noisy(texts):
        return [label if random.random() > 0.1 else "bad" for label in labels_of(reviewer)(texts)]

    assert toys.scan(noisy, ROWS, max_queries=900).summary["queries"] == len(reviewer.asked) <= 900


def test_gradients_count():
    model = tiny.load(tiny.make("bert"))
    with metering(Meter(cap=40)), pytest.raises(OutOfQueries):
        tipover.explain_text(model, "A sturdy chair", explainer="integrated-gradients")


def test_every_call_to_a_server_counts_and_a_dry_run_sends_it_no_row(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("\n".join(["text", *(f"lamp number {n} is superb indeed" for n in range(30))]))
    flags = ["--template", PROMPT["template"], "--labels", "bad,good", "--operator", "typo", "--out", tmp_path / "run"]
    with FakeLlm(then=scored) as server:
        command = [
            "scan",
            "openai:judge",
            tmp_path / "rows.csv",
            "--model-url",
            server.url,
            "--max-queries",
            200,
            *flags,
        ]
        dry = cli(*command, "--dry-run")
        assert (dry.status, len(server.chats)) == (0, 3) and "made 3 queries" in dry.out
        assert not any("lamp" in str(call.body) for call in server.calls) and not (tmp_path / "run").exists()
        # The server counts 33 tokens a call, for sentences that are a little longer than the rows.
        assert 28 * 200 < int(re.search(r"Tokens: +about ([\d,]+)", dry.out)[1].replace(",", "")) < 33 * 200
        server.calls.clear()
        assert cli(*command).status == 0
    assert tipover.load_run(tmp_path / "run").summary["queries"] == len(server.chats) <= 200


@every_kind
def test_a_dry_run_foretells_the_queries(wrap):
    options = {"operator": ["typo", "format"], "budget": 60}
    told = toys.scan(wrap(toys.Reviewer()), ROWS, dry_run=True, **options)
    assert told.queries == pytest.approx(toys.scan(wrap(toys.Reviewer()), ROWS, **options).summary["queries"], rel=0.25)
    assert (told.rows, told.operators, told.queries_made) == (60, ("typo", "format"), 2)


def test_a_dry_run_knows_that_few_reviews_get_a_byline():
    def model(texts):
        return [{"positive": (share := 0.9 if "lovely" in text else 0.1), "negative": 1 - share} for text in texts]

    rows = [(f"A lovely film, scene {number} above all.", "positive") for number in range(60)]
    options = {"operator": ["identity", "format"], "budget": 30, "shortcuts": False, "progress": False}
    told = tipover.scan(model, rows, dry_run=True, **options)
    assert told.queries == pytest.approx(tipover.scan(model, rows, **options).summary["queries"], rel=0.25)


def test_a_dry_run_names_downloads_and_makes_none(monkeypatch):
    monkeypatch.setattr("tipover.runtime.hub._cached", lambda *name: None)
    monkeypatch.setattr("tipover.runtime.hub._download", lambda *what: pytest.fail("It downloads."))
    monkeypatch.setattr("tipover.features.scan.forecast.download_size", lambda name: 5e6)
    told = tipover.scan("owner/model", ROWS, dry_run=True, nli_model="owner/judge", llm="owner/llm", progress=False)
    assert {"owner/model", "owner/judge", "owner/llm", "FacebookAI/roberta-base"} <= told.downloads.keys()
    assert (told.seconds, told.queries_made) == (None, 0) and "owner/model (5 MB)" in str(told)
