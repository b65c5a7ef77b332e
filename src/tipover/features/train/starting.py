"""Where training starts from: a pretrained body with new labels, or a classifier as it is."""

from collections.abc import Sequence
from typing import Any

import torch

from tipover.core.errors import ModelError
from tipover.features.train.learners import GenerativeLearner, HeadLearner, Learner
from tipover.features.train.options import LearnerOptions
from tipover.models.card import with_card
from tipover.models.generative import GenerativeClassifier
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions
from tipover.models.rows import choose_limit
from tipover.models.sequence import SequenceClassifier
from tipover.runtime.checkpoints import quietly
from tipover.runtime.encoding import USUAL_LIMIT, position_limit
from tipover.runtime.hub import has_tokenizer, locate


def from_body(name: str, labels: Sequence[str], options: LearnerOptions, *, pairs: bool, seed: int) -> Learner:
    """Any head that the checkpoint has for another number of labels is replaced."""
    model, tokenizer = _load_body(name, labels, options, seed)
    limit = choose_limit(tokenizer, position_limit(model), options.max_tokens)
    # Saved with the tokenizer, so that a scan cuts where training did.
    tokenizer.model_max_length = limit if options.max_tokens else min(limit, USUAL_LIMIT)
    if not options.generative:
        return HeadLearner(SequenceClassifier(model, tokenizer, name, ModelOptions()))
    template = options.template or _instruction(labels, pairs=pairs)
    asking = ModelOptions(labels=tuple(labels), template=template, chat=options.chat)
    return GenerativeLearner(GenerativeClassifier(model, tokenizer, name, asking), chat=options.chat)


def from_classifier(name: str, options: ModelOptions) -> Learner:
    """Its head or its prompt, and its labels, are kept."""
    classifier = load_classifier(name, options)
    if isinstance(classifier, GenerativeClassifier):
        return GenerativeLearner(classifier, chat=with_card(options, locate(name)).chat)
    if not isinstance(classifier, SequenceClassifier):
        raise ModelError(f"{name} can't be trained. Name a transformers folder or hub model with a head or a prompt.")
    config = classifier.model.config
    if options.labels and config.num_labels > 1:
        config.id2label = dict(enumerate(classifier.labels))
        config.label2id = {label: index for index, label in enumerate(classifier.labels)}
    if classifier.multi_label:
        config.problem_type = "multi_label_classification"
    return HeadLearner(classifier)


def _instruction(labels: Sequence[str], *, pairs: bool) -> str:
    texts = "Text: {text}\nSecond text: {text2}" if pairs else "Text: {text}"
    return f"Instruction: Classify the text as one of: {', '.join(labels)}.\n{texts}\nCategory:"


def _load_body(name: str, labels: Sequence[str], options: LearnerOptions, seed: int) -> tuple[Any, Any]:
    import transformers as hf

    folder = locate(name)
    if not (folder / "config.json").is_file() or not has_tokenizer(folder):
        raise ModelError(f"{name} has no config.json or no tokenizer. Name the folder that save_pretrained wrote.")
    trust = {"trust_remote_code": options.trust_remote_code}
    with quietly(name):
        config = hf.AutoConfig.from_pretrained(folder, **trust)
        if options.generative:
            auto_class = hf.AutoModelForSeq2SeqLM if config.is_encoder_decoder else hf.AutoModelForCausalLM
            if not (config.is_encoder_decoder or _writes(config)):
                raise ModelError(f"{name} can't write text. Leave out --generative, or name a language model.")
        else:
            auto_class, config.problem_type = hf.AutoModelForSequenceClassification, "single_label_classification"
            config.id2label = dict(enumerate(labels))
            config.label2id = {label: index for index, label in enumerate(labels)}
        hf.set_seed(seed)  # The new head is random.
        model = auto_class.from_pretrained(
            folder, config=config, dtype=torch.float32, ignore_mismatched_sizes=True, **trust
        )
        return model, hf.AutoTokenizer.from_pretrained(folder, **trust)


def _writes(config: Any) -> bool:
    """transformers would also make a language model of BERT, one that sees the label it is to write."""
    return any(kind.endswith(("ForCausalLM", "LMHeadModel")) for kind in config.architectures or ())
