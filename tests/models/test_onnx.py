import json
import shutil

import numpy as np
import pytest

from tests.models.tiny import LONG_TEXT, TEXTS, export_onnx, load
from tipover.core.errors import ModelError
from tipover.core.records import Seed

INPUTS = [*TEXTS, "nice", LONG_TEXT, ("The lamp works.", "I hate it.")]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return export_onnx(tmp_path_factory.mktemp("onnx"))


def test_an_export_answers_like_its_source(zoo, exported):
    classifier, seeds = load(exported), [Seed(0, LONG_TEXT)]
    assert classifier.labels == ("bad", "good")
    np.testing.assert_allclose(classifier.logits(INPUTS), zoo["bert"].logits(INPUTS), atol=1e-4)
    assert classifier.visible_lengths(seeds) == zoo["bert"].visible_lengths(seeds)
    assert load(exported / "model.onnx").fingerprint() == classifier.fingerprint()


def test_an_export_of_one_shape_in_a_subfolder(zoo, tmp_path):
    classifier = load(export_onnx(tmp_path, fixed=True, graph="onnx/model_quantized.onnx"))
    expected = load(zoo.folder("bert"), max_tokens=16).logits(INPUTS)
    np.testing.assert_allclose(classifier.logits(INPUTS), expected, atol=1e-4)


def test_an_export_of_another_head_is_refused_by_name(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "other")
    config = json.loads((folder / "config.json").read_text()) | {"architectures": ["BertForQuestionAnswering"]}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match="BertForQuestionAnswering"):
        load(folder)


def test_incomplete_exports_are_refused(exported, tmp_path):
    shutil.copy(exported / "model.onnx", tmp_path / "a.onnx")
    (tmp_path / "b.onnx").write_text("torn")
    for name, message in [("", "several ONNX"), ("a.onnx", "tokenizer beside it"), ("b.onnx", "can't be loaded")]:
        with pytest.raises(ModelError, match=message):
            load(tmp_path / name)
