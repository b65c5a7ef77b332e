import joblib
import numpy as np
import pytest
import skops.io
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tipover.core.errors import ModelError
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions

TEXTS = ["good film", "bad film", "good plot", "bad plot", "odd cast", "odd good"]
TWO, THREE = [1, 0, 1, 0, 0, 1], ["up", "down", "up", "down", "flat", "flat"]
SETS = np.array([[int(word in text) for word in ("good", "film")] for text in TEXTS])


def fitted(estimator, labels, **vectoriser):
    return make_pipeline(TfidfVectorizer(**vectoriser), estimator).fit(TEXTS, labels)


def load(source, **options):
    return load_classifier(source, ModelOptions(**options))


def shout(text):
    return text.upper()


@pytest.mark.parametrize(
    ("estimator", "labels"),
    [
        (LogisticRegression(), THREE),
        (LinearSVC(), TWO),
        (LinearSVC(), THREE),
        (RandomForestClassifier(3, random_state=0), THREE),
        (VotingClassifier([("only", MultinomialNB())]), THREE),
        (FixedThresholdClassifier(LogisticRegression(), threshold=0.9), TWO),
    ],
)
def test_decisions_are_those_of_predict(estimator, labels):
    pipeline = fitted(estimator, labels)
    assert [answer.label for answer in load(pipeline).answer(TEXTS)] == [str(x) for x in pipeline.predict(TEXTS)]


@pytest.mark.parametrize("labels", [TWO, THREE])
def test_distances_from_a_boundary_are_not_passed_off_as_probabilities(labels):
    pipeline = fitted(LinearSVC(), labels)
    classifier = load(pipeline)
    assert classifier.describe()["gives_confidence"] is False
    np.testing.assert_array_equal(classifier.predict(TEXTS), pipeline.predict(TEXTS)[:, None] == pipeline.classes_)
    assert load(fitted(LogisticRegression(), labels)).describe()["gives_confidence"] is True


@pytest.mark.parametrize("wrapper", [OneVsRestClassifier, MultiOutputClassifier])
def test_a_multi_label_pipeline_decides_on_sets(wrapper):
    classifier = load(fitted(wrapper(LogisticRegression(C=100)), SETS), labels=("good", "film"))
    assert [answer.label for answer in classifier.answer(TEXTS[:4])] == ["good + film", "film", "good", "(none)"]


def test_files_give_the_same_model_and_only_joblib_warns(tmp_path, caplog):
    pipeline = fitted(LogisticRegression(), THREE, stop_words=["the", "a"])
    skops.io.dump(pipeline, tmp_path / "model.skops")
    joblib.dump(pipeline, tmp_path / "model.joblib")
    for name, warns in [("model.skops", False), ("model.joblib", True)]:
        classifier = load(tmp_path / name)
        assert ("runs any code" in caplog.text) == warns
        np.testing.assert_allclose(classifier.predict(TEXTS), pipeline.predict_proba(TEXTS))
        assert classifier.fingerprint() == load(pipeline).fingerprint()


@pytest.mark.parametrize("estimator", [LogisticRegression(), RandomForestClassifier(3, random_state=0)])
def test_the_fingerprint_follows_what_was_learnt(estimator, tmp_path):
    joblib.dump(fitted(estimator, TWO), tmp_path / "model.joblib")
    same = load(tmp_path / "model.joblib").fingerprint()
    assert (
        same == load(fitted(estimator, TWO)).fingerprint() != load(fitted(estimator, [0, 0, 1, 1, 0, 1])).fingerprint()
    )


def test_unknown_types_in_a_skops_file_need_trust(tmp_path):
    skops.io.dump(fitted(LogisticRegression(), TWO, preprocessor=shout), tmp_path / "model.skops")
    with pytest.raises(ModelError, match=r"shout.*--trust-remote-code"):
        load(tmp_path / "model.skops")
    assert load(tmp_path / "model.skops", trust_remote_code=True).labels == ("0", "1")


def test_what_cant_be_tested_is_refused(tmp_path):
    (tmp_path / "torn.joblib").write_bytes(b"\x80")
    for source, message in [
        (LogisticRegression().fit([[0], [1]], [0, 1]), "starts with its vectoriser"),
        (fitted(Ridge(), TWO), "not a regressor"),
        (tmp_path / "torn.joblib", "can't be loaded"),
        (tmp_path / "absent.joblib", "no file"),
    ]:
        with pytest.raises(ModelError, match=message):
            load(source)
    with pytest.raises(ModelError, match="single texts"):
        load(fitted(LinearSVC(), TWO)).predict([("a", "b")])
