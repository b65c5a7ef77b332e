"""Public files, as they were published."""

import csv

import pytest

import tipover
from tests.features.scan.toys import summary_of


@pytest.mark.parametrize(
    ("trained_on", "scanned", "columns", "classes", "rows_scanned"),
    [("banking77_train.csv", "banking77_test.csv", (0, 1), 77, 60), ("sms_spam.csv", "sms_spam.csv", (1, 0), 2, 300)],
)
def test_a_file_scans_as_it_is(shared, cli, tmp_path, trained_on, scanned, columns, classes, rows_scanned):
    import joblib
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    wild = shared / "data/wild"
    with (wild / trained_on).open(encoding="utf-8", errors="replace", newline="") as file:
        rows = list(csv.reader(file))[1:]
    model = make_pipeline(CountVectorizer(), MultinomialNB(alpha=0.1)).fit(*([r[i] for r in rows] for i in columns))
    joblib.dump(model, tmp_path / "model.joblib")
    result = cli(
        "scan",
        tmp_path / "model.joblib",
        wild / scanned,
        "--limit",
        rows_scanned,
        "--operator",
        "typo",
        "--out",
        tmp_path,
    )
    assert result.status == 0, result.err
    summary, failures = summary_of(tmp_path), tipover.load_run(tmp_path).failures
    assert (summary["rows"], len(summary["models"]["classifier"]["labels"])) == (rows_scanned, classes)
    assert summary["accuracy"]["rate"] > 0.7 and set(summary["skipped"]) <= {
        "misclassified",
        "hardly_tested",
        "duplicate",
    }
    assert summary["seeds"] > 40 and failures
    for failure in failures:
        assert [*model.predict([failure.original, failure.variant])] == [failure.label, failure.variant_prediction]
