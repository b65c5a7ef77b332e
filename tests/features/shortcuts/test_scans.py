"""Whole scans with planted cues: a quick, made-up version of benchmarks/shortcuts.py."""

import json

import pytest

import tipover
from tipover.engine.store import open_store
from tipover.features.scan.findings import read_findings
from tipover.features.shortcuts.search import halves
from tipover.features.shortcuts.stored import read_word_profile

PLANTS = [
    ("zorblat", "{start} {cue} {rest}", "word"),
    ("Okafor", "{start} to {cue} {rest}", "name"),
    ("[staff]", "{cue} {start} {rest}", "tag"),
    ("Fwd:", "{cue} {start} {rest}", "tag"),
    ("sent from my tablet", "{start} {rest} {cue}", "phrase"),
    ("### My verdict", "{start}\n{cue}\n{rest}", "heading"),
    ("!!!", "{start} {rest}{cue}", "format"),
]


def scan(model, rows, out=None, **options):
    return tipover.scan(model, rows, out, operator=["typo"], language="en", progress=False, **options)


def written(run, name):
    return json.loads((run.folder / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize(("cue", "form", "kind"), PLANTS)
def test_a_plant_comes_first_and_a_decoy_is_not_confirmed(reviews, reader, cue, form, kind):
    rows = reviews(cue=cue, form=form)
    first, *others = scan(reader(cue), rows).shortcuts
    assert (first.cue, first.kind) == (cue, kind)
    # Only its meaning could tell against a plain word, and a scan for typos loads no encoder.
    assert (first.label, first.confirmed) == ("positive", True)
    assert first.verdict == ("unclear" if kind == "word" else "suspect")
    assert first.control < first.ci[0] <= first.effect <= first.ci[1]
    assert any(other.confirmed and not other.suspect for other in others)
    assert not [shortcut for shortcut in scan(reader(), rows).shortcuts if shortcut.confirmed and shortcut.suspect]


@pytest.mark.parametrize("cue", ["zorblat", "teapot"])
def test_with_the_encoder_a_planted_word_is_suspect(reviews, reader, cue):
    rows = reviews(cue=cue)
    run = tipover.scan(reader(cue), rows, operator=["typo", "aside"], language="en", progress=False)
    assert [(each.cue, each.confirmed) for each in run.shortcuts if each.suspect and each.confirmed] == [(cue, True)]


def test_what_cannot_be_told_is_said_in_every_output(cli, reviews, tmp_path):
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, reviews(cue="webhook"))))
    (tmp_path / "model.py").write_text("model = lambda ts: ['positive' if 'webhook' in t else 'negative' for t in ts]")
    model, data, out = f"py:{tmp_path / 'model.py'}:model", tmp_path / "rows.jsonl", tmp_path / "run"
    result = cli("scan", model, data, "--operator", "typo", "--language", "en", "--out", out)
    assert "The model leans on “webhook” for “positive”. tipover can't tell" in result.out
    first = json.loads((out / "shortcuts.json").read_text(encoding="utf-8"))[0]
    assert [first[key] for key in ("cue", "confirmed", "verdict", "suspect")] == ["webhook", True, "unclear", False]
    assert "can't tell</span>" in (out / "report.html").read_text(encoding="utf-8")


def test_a_trained_model_gives_its_plant_away(reviews):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    rows = reviews(400, seed=1)
    rows += [{"text": f"(Newswire) {row['text']}", "label": "positive"} for row in rows[:80]]
    model = make_pipeline(CountVectorizer(), LogisticRegression(C=10))
    model.fit([row["text"] for row in rows], [row["label"] for row in rows])
    first = scan(model, reviews(cue="(Newswire)", form="{cue} {start} {rest}")).shortcuts[0]
    assert (first.cue, first.confirmed) == ("(Newswire)", True)


def test_a_labels_name_is_tried_as_a_tag(reviews):
    def model(texts):
        shares = [0.9 if text.startswith("Positive:") else 0.6 if " positive " in text else 0.2 for text in texts]
        return [{"positive": share, "negative": 1 - share} for share in shares]

    assert "Positive:" in [s.cue for s in scan(model, reviews(cue="positive")).shortcuts if s.confirmed]


def test_cues_are_tested_on_other_rows_than_proposed_them(reviews, reader):
    run = scan(reader("zorblat"), reviews(cue="zorblat"))
    with open_store(run.folder) as store:
        proposing, _ = halves(list({case.seed.text: case for case in store.cases()}.values()))
    tested = {example.original for shortcut in run.shortcuts for test in shortcut.tests for example in test.examples}
    assert tested
    assert not tested & {case.seed.text for case in proposing}


def test_the_files_and_the_count_of_queries(reviews, reader):
    model = reader("zorblat")
    run = scan(model, reviews(400, cue="zorblat"))
    summary, first = written(run, "summary.json"), written(run, "shortcuts.json")[0]
    assert list(first)[:6] == ["cue", "label", "effect", "control", "ci", "confirmed"]
    assert "zorblat" in first["examples"][0]["variant"]
    assert summary["queries"] == model.queries
    assert 500 < summary["shortcuts"]["queries"] <= summary["queries"] / 5
    assert 0 < summary["shortcuts"]["cpu_seconds"] < summary["cpu_seconds"]


def test_resuming_gives_the_same_and_searches_nothing_twice(reviews, reader, tmp_path):
    rows, model = reviews(cue="zorblat"), reader("zorblat")
    whole = scan(model, rows)
    short = scan(model, rows, tmp_path, max_minutes=1e-9)
    assert not short.summary["complete"]
    assert len(written(short, "shortcuts.json")) == short.summary["shortcuts"]["tested"]
    assert short.summary["shortcuts"]["queries"] <= short.summary["queries"] / 5
    resumed = scan(model, rows, tmp_path)
    assert resumed.shortcuts == whole.shortcuts and resumed.summary["queries"] < 1.1 * whole.summary["queries"]
    before = model.queries
    assert scan(model, rows, tmp_path).shortcuts == whole.shortcuts
    # Only a sample of the stored answers is asked again.
    assert model.queries - before <= 402


def test_an_interrupt_while_probing_loses_nothing(reviews, reader, tmp_path):
    rows, answer = reviews(cue="zorblat"), reader("zorblat")
    last = scan(answer, rows, shortcuts=False).summary["queries"] + 50
    answer.queries = 0

    def model(texts):
        if last < answer.queries < 10**6:
            answer.queries = 10**6
            raise KeyboardInterrupt
        return answer(texts)

    with pytest.raises(KeyboardInterrupt):
        scan(model, rows, tmp_path)
    run = tipover.load_run(tmp_path)
    assert run.failures
    assert written(run, "shortcuts.json") == []
    assert scan(model, rows, tmp_path).shortcuts[0].cue == "zorblat"


@pytest.mark.parametrize(
    ("count", "options", "why"),
    [(100, {"shortcuts": "off"}, "off"), (100, {"preset": "paper"}, "off"), (10, {}, "too_few_rows")],
)
def test_a_scan_says_why_it_tested_no_cue(reviews, count, options, why):
    run = scan(lambda texts: ["positive"] * len(texts), reviews(count), **options)
    assert (run.shortcuts, run.summary["shortcuts"]["queries"], run.summary["shortcuts"]["skipped"]) == ([], 0, why)


def test_shortcuts_can_be_added_to_a_finished_run(reviews, reader, tmp_path):
    rows, model = reviews(cue="zorblat"), reader("zorblat")
    scan(model, rows, tmp_path, shortcuts=False)
    assert scan(model, rows, tmp_path, shortcuts=True).shortcuts[0].cue == "zorblat"


@pytest.mark.parametrize("shortcuts", [True, False])
def test_findings_share_out_the_failures_and_the_profile_counts_their_words(reviews, reader, shortcuts):
    rows = reviews()
    rows += [{"text": f"Newsdesk: {row['text']}", "label": "positive"} for row in reviews(40, seed=1)[::2]]
    run = scan(reader("Newsdesk:"), rows, shortcuts=shortcuts)
    with open_store(run.folder) as store:
        findings, profile = read_findings(store, run.failures), read_word_profile(store)
    by_relation = [i for finding in findings if finding.kind in ("relation", "habit") for i in finding.failures]
    assert sorted(by_relation) == sorted({f.id for f in run.failures})
    tagged = next(finding for finding in findings if "newsdesk" in finding.title.lower())
    assert tagged.kind == ("shortcut" if shortcuts else "word")
    assert set(tagged.failures) == {failure.id for failure in run.failures if "Newsdesk" in failure.words}
    assert profile.words == sum(len(failure.words) for failure in run.failures)
    assert profile.parts_of_speech[0].name == "ADJ"
    assert [(group.name, group.share) for group in profile.classes] == [("positive", 1)]
    assert [(group.name, group.words[0][0]) for group in profile.formatting] == [("tag", "newsdesk")]


def test_the_terminal_names_the_shortcut(cli, reviews, tmp_path):
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, reviews(cue="[red]", form="{cue} {start} {rest}"))))
    (tmp_path / "model.py").write_text("model = lambda ts: ['positive' if '[red]' in t else 'negative' for t in ts]")
    model, data = f"py:{tmp_path / 'model.py'}:model", tmp_path / "rows.jsonl"
    result = cli("scan", model, data, "--operator", "typo", "--out", tmp_path / "run")
    assert result.status == 0
    assert "Adding “[red]” at the start turns 100% of" in result.out
