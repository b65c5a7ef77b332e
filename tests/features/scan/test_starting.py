"""What a scan does before its first failure, and what a long text may cost."""

import pytest

import tipover
from tests.features.scan.toys import Reviewer, Shout, reviews, scan
from tests.models.tiny import make
from tipover.core.errors import DataError
from tipover.engine import driver
from tipover.engine.store import open_store


def test_the_first_failure_is_shown_before_most_rows_are_asked_about(monkeypatch, capsys):
    model, asked = Reviewer(), []
    monkeypatch.setattr("tipover.features.scan.scan.show_failure", lambda *_: asked.append(set(model.asked)))
    rows = reviews(120)
    run = scan(model, rows, progress=True)
    [before] = asked
    assert len(before & {text for text, _ in rows}) == 48
    assert "The first failure" in capsys.readouterr().err and run.summary["triggers"]["words"]


def test_labels_in_doubt_are_judged_on_the_whole_sample():
    swapped = [(text, str(int(label == "good"))) for text, label in reviews(120)]
    with pytest.raises(DataError, match="120 rows"):
        scan(Reviewer(), swapped)


def test_the_size_of_the_first_batches_changes_no_result(monkeypatch):
    small = scan(Reviewer(), reviews(30)).failures
    monkeypatch.setattr(driver, "_FIRST_ROWS", 24)
    assert small and scan(Reviewer(), reviews(30)).failures == small


class EveryWord(Shout):
    needs_triggers = False

    def moves(self, target):
        return [tipover.Move((tipover.Edit(w.start, w.end, w.text.upper()),), w.text) for w in target.words]


def test_a_long_text_gets_fewer_queries_from_a_model_that_pays_by_the_token():
    text, options = "The lamp works on day two. " * 70, {"operator": [EveryWord()], "budget": 100}
    queries = {}
    for tokens in (64, 512):
        model = make("bert", max_position_embeddings=tokens)
        run = scan(model, [text], **options)
        with open_store(run.folder) as store:
            queries[tokens] = store.search_queries()
    assert 5 < queries[512] <= 30 < queries[64] <= 100
