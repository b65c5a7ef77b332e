"""Loading the model under test, for Python users."""

from typing import Any

from tipover.core.classifier import Classifier
from tipover.core.options import build, refuse_unknown
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions


def load_model(model: object, **options: Any) -> Classifier:
    """From a hub name, folder, file or address, or from a loaded model, pipeline, estimator or function.

    `precision="fast"` is the default and the path that the search uses; `"exact"` is the model's own answer.
    """
    refuse_unknown(options, ModelOptions)
    return load_classifier(model, build(ModelOptions, options))
