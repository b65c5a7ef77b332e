"""From what the user names or passes to a Classifier."""

import os
from pathlib import Path
from typing import Any

from tipover.core.classifier import Classifier
from tipover.core.errors import ModelError, OptionError
from tipover.core.events import log
from tipover.core.options import flag
from tipover.models import estimator, libraries
from tipover.models.function import FunctionClassifier
from tipover.models.options import ModelOptions
from tipover.models.replies import ReplyClassifier
from tipover.runtime import plugins
from tipover.runtime.clock import loading
from tipover.runtime.hub import locate


def load_classifier(source: object, options: ModelOptions) -> Classifier:
    """A Classifier comes back as it is."""
    if isinstance(source, Classifier):
        _refuse_unmet(source, options, "can't change a model that is already loaded. Give it to load_model.")
        return source
    with loading():
        named = isinstance(source, str | os.PathLike)
        classifier = _open(str(source), options) if named else _adapt(source, "", options)
    if options.threshold is not None:
        _set_threshold(classifier, options.threshold)
    _refuse_unmet(classifier, options, f"does not apply to {classifier.name}. Leave it out.")
    return classifier


def _set_threshold(classifier: Classifier, threshold: float) -> None:
    if isinstance(classifier, ReplyClassifier):
        classifier.prepare_for_threshold()
    if not classifier.gives_confidence:
        raise OptionError(f"--threshold is a probability, and {classifier.name} gives none. Leave it out.")
    if not classifier.multi_label:
        if len(classifier.labels) != 2:
            raise OptionError(f"--threshold needs two labels or a multi-label model. {classifier.name} has neither.")
        log.info("The answer is %s where its probability is above %g.", classifier.labels[1], threshold)
    classifier.threshold = threshold


def _refuse_unmet(classifier: Classifier, options: ModelOptions, complaint: str) -> None:
    """An option that would change the answers is never ignored in silence."""
    for name in ("labels", "template", "model_url", "free_replies", "multi_label", "threshold", "max_tokens"):
        if (wanted := getattr(options, name)) and wanted != getattr(classifier, name, None):
            raise OptionError(f"{flag(name)} {complaint}")


def _open(name: str, options: ModelOptions) -> Classifier:
    if name.startswith(plugins.PREFIX):
        return _adapt(plugins.load_object(name), name, options)
    if name.startswith(("openai:", "ollama:")):
        from tipover.models.prompted import PromptedClassifier

        return PromptedClassifier(name, options)
    if options.model_url:
        raise OptionError("--model-url is for a model named as openai:NAME or ollama:NAME.")
    if name.lower().startswith(("http://", "https://")):
        from tipover.models.endpoint import EndpointClassifier

        return EndpointClassifier(name, options)
    path = Path(name).expanduser()
    if path.suffix.lower() in estimator.SUFFIXES:
        return _adapt(estimator.read_estimator(path, trusted=options.trust_remote_code), name, options)
    if path.suffix == ".py" or ".py:" in name:
        raise ModelError(f"To test a function, write py:{name.partition('.py')[0]}.py:NAME, with the function's name.")
    if (saved := libraries.open_folder(path, options)) is not None:
        return _adapt(saved, name, options)
    if graph := _find_onnx(path):
        from tipover.models.onnx import OnnxClassifier

        return OnnxClassifier(graph, name, options)
    folder = locate(name, refresh=True)
    if (folder / libraries.SETFIT_CONFIG).is_file():
        raise ModelError(
            f"{name} is a SetFit model without its {libraries.SETFIT_HEAD}. That file can run code, so it is never "
            "downloaded for you. If you trust the model, fetch it with `hf download` and name its folder."
        )
    from tipover.models.pretrained import from_folder

    return from_folder(folder, name, options)


def _find_onnx(path: Path) -> Path | None:
    """A folder that also holds weights for torch is loaded with those, which every explainer can use."""
    if not path.is_dir():
        return path if path.suffix == ".onnx" else None
    if any(path.glob("*.safetensors")) or any(path.glob("pytorch_model*.bin")):
        return None
    graphs = sorted([*path.glob("*.onnx"), *path.glob("onnx/*.onnx")])
    graphs = [graph for graph in graphs if graph.name == "model.onnx"] or graphs
    if len(graphs) > 1:
        raise ModelError(f"{path} holds several ONNX files. Name one, such as {graphs[0]}.")
    return graphs[0] if graphs else None


def _adapt(thing: Any, name: str, options: ModelOptions) -> Classifier:
    if isinstance(thing, type) and issubclass(thing, Classifier):
        return thing()
    if isinstance(thing, Classifier):
        return thing
    if _is_a(thing, "CrossEncoder"):
        from tipover.models.pretrained import from_cross_encoder

        return from_cross_encoder(thing, name, options)
    if _is_a(thing, "SetFitModel") and hasattr(thing.model_head, "predict_proba"):
        return libraries.from_setfit(thing, name or "SetFitModel", options)
    if hasattr(thing, "pipe_names") and hasattr(thing, "get_pipe_meta"):
        return libraries.from_spacy(thing, name or f"{thing.lang}_{thing.meta['name']}", options)
    model, tokenizer = thing if isinstance(thing, tuple) and len(thing) == 2 else (thing, None)
    is_pipeline = hasattr(thing, "_preprocess_params")
    if is_pipeline or hasattr(model, "can_generate"):
        from tipover.models.pretrained import from_model, from_pipeline

        return from_pipeline(thing, name, options) if is_pipeline else from_model(model, tokenizer, name, options)
    if hasattr(thing, "predict") and hasattr(thing, "get_params"):
        return estimator.EstimatorClassifier(thing, name or type(thing).__name__, options)
    if hasattr(thing, "predict_proba") and not (isinstance(thing, type) or _is_a(thing, "SetFitModel")):
        return libraries.from_predict_proba(thing, name or type(thing).__name__, options)
    if callable(thing) and not isinstance(thing, type):
        return FunctionClassifier(thing, options, name)
    raise ModelError(
        f"{name or 'The model'} is a {type(thing).__name__}, which can't classify. "
        "Give a hub name, a folder, an address, a pipeline, an object with predict_proba or a function."
    )


def _is_a(thing: object, kind: str) -> bool:
    """By name, so that no library is imported for a model that is not its own."""
    return any(base.__name__ == kind for base in type(thing).__mro__)
