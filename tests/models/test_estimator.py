from types import SimpleNamespace

import joblib
import numpy as np
import pytest
import skops.io
from scipy.special import logit
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from tipover.core.errors import ModelError, OptionError
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions

TEXTS = ["good film", "bad film", "good plot", "bad plot", "odd cast", "odd good"]
TWO, THREE = [1, 0, 1, 0, 0, 1], ["up", "down", "up", "down", "flat", "flat"]
SETS = np.array([[int(word in text) for word in ("good", "film")] for text in TEXTS])
WORDS = ["good", "bad", "odd", "film", "plot", "cast", "long", "thin"]
PHRASES = [" ".join(words) for words in np.random.default_rng(0).choice(WORDS, (60, 4))]
MOODS = np.array(["up" if "good" in text else "down" for text in PHRASES])
MOODS[::7] = "up"


def fitted(estimator, labels, **vectoriser):
    return make_pipeline(TfidfVectorizer(**vectoriser), estimator).fit(TEXTS, labels)


def on_phrases(*steps, labels=MOODS):
    return make_pipeline(TfidfVectorizer(), *steps).fit(PHRASES, labels)


def margins(classifier, label):
    return np.array([answer.margin for answer in classifier.answer(PHRASES, [label] * len(PHRASES))])


def assert_answers_are_the_estimators_own(estimator):
    classifier = load(estimator)
    answers = classifier.answer(PHRASES)
    assert [answer.label for answer in answers] == [str(label) for label in estimator.predict(PHRASES)]
    if hasattr(estimator, "predict_proba"):
        shares = estimator.predict_proba(PHRASES)
        np.testing.assert_allclose(classifier.predict(PHRASES), shares)
        own = [row[classifier.labels.index(answer.label)] for row, answer in zip(shares, answers, strict=True)]
        np.testing.assert_allclose([answer.confidence for answer in answers], own)
    return classifier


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


@pytest.mark.parametrize("positive", [None, "down"])
@pytest.mark.parametrize(
    "build",
    [
        lambda cut: on_phrases(cut(LogisticRegression())),
        lambda cut: cut(make_pipeline(TfidfVectorizer(), LogisticRegression())).fit(PHRASES, MOODS),
        lambda cut: cut(FrozenEstimator(on_phrases(LogisticRegression()))).fit(PHRASES, MOODS),
        lambda cut: FrozenEstimator(on_phrases("passthrough", cut(LogisticRegression()))),
        lambda cut: GridSearchCV(on_phrases(cut(LogisticRegression())), {}, cv=2).fit(PHRASES, MOODS),
    ],
    ids=["last step", "around", "prefit", "frozen", "searched"],
)
def test_margins_are_measured_from_a_fixed_threshold(build, positive):
    estimator = build(lambda inner: FixedThresholdClassifier(inner, threshold=0.6, pos_label=positive))
    classifier = assert_answers_are_the_estimators_own(estimator)
    shares = estimator.predict_proba(PHRASES)[:, 0 if positive else 1]
    np.testing.assert_allclose(margins(classifier, positive or "up"), logit(shares) - logit(0.6), atol=1e-9)


def test_a_stack_decides_by_the_rule_of_its_last_estimator():
    last = FixedThresholdClassifier(LogisticRegression(), threshold=0.6)
    estimator = on_phrases(StackingClassifier([("only", MultinomialNB())], last, cv=2))
    expected = logit(estimator.predict_proba(PHRASES)[:, 1]) - logit(0.6)
    np.testing.assert_allclose(margins(assert_answers_are_the_estimators_own(estimator), "up"), expected, atol=1e-9)


@pytest.mark.parametrize("positive", ["up", "down"])
def test_margins_are_measured_from_a_tuned_threshold_on_distances(positive):
    scoring = make_scorer(f1_score, pos_label=positive)
    estimator = on_phrases(TunedThresholdClassifierCV(LinearSVC(), scoring=scoring, cv=2))
    classifier = assert_answers_are_the_estimators_own(estimator)
    scores = estimator.decision_function(PHRASES) * (1 if positive == "up" else -1)
    np.testing.assert_allclose(margins(classifier, positive), scores - estimator[-1].best_threshold_, atol=1e-9)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "estimator", [SVC(C=0.3, probability=True, random_state=0), SGDClassifier("modified_huber", random_state=0)]
)
def test_margins_follow_the_boundary_where_probabilities_are_a_side_product(estimator):
    pipeline = on_phrases(estimator)
    classifier = assert_answers_are_the_estimators_own(pipeline)
    np.testing.assert_allclose(margins(classifier, "up"), pipeline.decision_function(PHRASES))


@pytest.mark.parametrize("classes", [3, 4])
def test_the_shape_of_an_svcs_scores_changes_nothing(classes):
    labels = [WORDS.index(text.split()[0]) % classes for text in PHRASES]
    pairs, usual = (on_phrases(SVC(decision_function_shape=shape), labels=labels) for shape in ("ovo", "ovr"))
    found = assert_answers_are_the_estimators_own(pairs).logits(PHRASES)
    np.testing.assert_allclose(found, load(usual).logits(PHRASES))
    assert pairs[-1].decision_function_shape == "ovo"


@pytest.mark.parametrize("inner", [LinearSVC(), FixedThresholdClassifier(LogisticRegression(), threshold=0.3)])
def test_each_output_keeps_its_own_rule(inner):
    sets = [[int(word in text) for word in ("good", "film")] for text in PHRASES]
    pipeline = on_phrases(MultiOutputClassifier(inner), labels=sets)
    features = pipeline[0].transform(PHRASES)
    shift = 0 if isinstance(inner, LinearSVC) else logit(0.3)
    leads = [output.decision_function(features) - shift for output in pipeline[-1].estimators_]
    np.testing.assert_allclose(load(pipeline).logits(PHRASES), np.transpose(leads), atol=1e-9)


def test_a_label_that_training_never_gave_has_no_probability():
    pipeline = fitted(RandomForestClassifier(3, random_state=0), np.c_[SETS, np.zeros(len(SETS), int)])
    assert not load(pipeline).predict(TEXTS)[:, 2].any()


@pytest.mark.parametrize("outputs", [np.c_[TWO, [0, 1, 2, 0, 1, 2]], SETS + 1, np.c_[THREE, THREE]])
def test_outputs_that_are_not_yes_or_no_are_refused(outputs):
    with pytest.raises(ModelError, match="one output at a time"):
        load(fitted(MultiOutputClassifier(LogisticRegression()), outputs))


def test_a_threshold_that_is_given_replaces_the_estimators_own():
    pipeline = on_phrases(FixedThresholdClassifier(LogisticRegression(), threshold=0.9))
    expected = np.where(pipeline.predict_proba(PHRASES)[:, 1] > 0.6, "up", "down")
    assert [answer.label for answer in load(pipeline, threshold=0.6).answer(PHRASES)] == list(expected)
    assert "up" in expected
    with pytest.raises(OptionError, match="gives none"):
        load(on_phrases(LinearSVC()), threshold=0.6)


@pytest.mark.parametrize(
    "steps",
    [
        [KNeighborsClassifier(1)],
        [TruncatedSVD(3, random_state=0), KNeighborsClassifier(1)],
        [TruncatedSVD(3, random_state=0), HistGradientBoostingClassifier(max_iter=2)],
    ],
)
def test_the_fingerprint_follows_what_an_estimator_keeps_private(steps, tmp_path):
    joblib.dump(on_phrases(*steps), tmp_path / "model.joblib")
    used = load(tmp_path / "model.joblib")
    used.predict(PHRASES)
    assert used.fingerprint() == load(on_phrases(*steps)).fingerprint()
    assert used.fingerprint() != load(on_phrases(*steps, labels=MOODS[::-1])).fingerprint()


@pytest.mark.parametrize(("method", "dumps"), [("model_to_string", ["a", "b"]), ("save_raw", [b"a", b"b"])])
def test_the_fingerprint_follows_the_trees_of_lightgbm_and_xgboost(method, dumps):
    fingerprints = set()
    for dump in dumps:
        pipeline = fitted(LogisticRegression(), TWO)
        pipeline[-1]._Booster = SimpleNamespace(**{method: lambda dump=dump: dump})
        fingerprints.add(load(pipeline).fingerprint())
    assert len(fingerprints) == 2


def test_nearest_neighbours_of_other_rows_have_another_fingerprint():
    one, other = (
        make_pipeline(TfidfVectorizer(), KNeighborsClassifier(1)).fit(rows, TWO) for rows in (TEXTS, TEXTS[::-1])
    )
    assert load(one).fingerprint() != load(other).fingerprint()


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
