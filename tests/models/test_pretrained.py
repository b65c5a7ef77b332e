import copy

import accelerate
import numpy as np
import pytest
import torch
import transformers

from tests.models.tiny import LIMIT, LONG_TEXT, TEXTS, ask, load, make, save
from tipover.core.errors import ModelError, OptionError
from tipover.explain.registry import EXPLAINERS


def use_fully(classifier):
    classifier.predict([*TEXTS, LONG_TEXT])
    classifier.fingerprint()
    for explainer in EXPLAINERS.values():
        explainer().require(classifier)
        explainer().explain(classifier, [ask(classifier, TEXTS[1], 12)])


def state_of(model, tokenizer):
    return {
        "modules": [(m.training, len(m._forward_hooks), len(m._forward_pre_hooks), type(m)) for m in model.modules()],
        "weights": [(w.dtype, w.requires_grad, w.grad, w.sum().item()) for w in model.parameters()],
        "config": (copy.deepcopy(model.config.to_dict()), model.config._attn_implementation),
        "tokenizer": (tokenizer.pad_token, tokenizer.padding_side, tokenizer.backend_tokenizer.to_str()),
    }


@pytest.mark.parametrize(("name", "dtype"), [("gpt2", torch.float32), ("bert", torch.bfloat16)])
def test_a_loaded_model_is_left_as_it_was(name, dtype):
    # Wide enough to get a copy in reduced precision.
    model, tokenizer = make(name, hidden_size=128)
    model.to(dtype).train()
    before = state_of(model, tokenizer)
    classifier = load((model, tokenizer), precision="fast")
    use_fully(classifier)
    assert state_of(model, tokenizer) == before
    np.testing.assert_array_equal(classifier.logits(TEXTS), classifier.logits(TEXTS))


def test_a_model_with_a_device_map_is_not_moved(monkeypatch):
    model, tokenizer = make("bert", hidden_size=128)
    model.hf_device_map = {"": "cpu"}
    for method in ("to", "_apply"):
        monkeypatch.setattr(type(model), method, lambda *_, **__: pytest.fail("the model was moved"))
    use_fully(load((model, tokenizer), precision="fast"))


def test_inputs_go_to_the_device_of_the_embeddings():
    model, tokenizer = make("bert")
    model.get_input_embeddings().to("meta")

    def report(module, arguments, keywords):
        raise LookupError(keywords["input_ids"].device.type)

    model.register_forward_pre_hook(report, with_kwargs=True)
    with pytest.raises(LookupError, match="meta"):
        load((model, tokenizer)).predict(["Fine"])


def test_a_model_offloaded_to_disk_answers_and_stays_there(zoo, tmp_path):
    places = {"bert.embeddings": "cpu", "bert.encoder": "disk", "bert.pooler": "cpu", "classifier": "cpu"}
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        zoo.folder("bert"), device_map=places | {"dropout": "cpu"}, offload_folder=tmp_path
    )
    classifier = load(model, precision="fast")
    np.testing.assert_allclose(classifier.logits(TEXTS), zoo["bert"].logits(TEXTS), atol=1e-5)
    use_fully(classifier)
    assert all(weight.is_meta for weight in model.bert.encoder.parameters())


def pipeline_scores(pipeline, texts, **settings):
    replies = [{x["label"]: x["score"] for x in reply} for reply in pipeline(texts, top_k=None, **settings)]
    return [[reply[label] for label in pipeline.model.config.id2label.values()] for reply in replies]


@pytest.mark.parametrize("name", ["bert", "gpt2", "bart"])
@pytest.mark.parametrize("by_device_map", [True, False])
def test_a_model_that_lies_wholly_on_disk_answers_as_its_pipeline(zoo, tmp_path, name, by_device_map):
    auto = transformers.AutoModelForSequenceClassification
    if by_device_map:
        model = auto.from_pretrained(zoo.folder(name), device_map={"": "disk"}, offload_folder=tmp_path)
    else:
        model = accelerate.disk_offload(auto.from_pretrained(zoo.folder(name)), tmp_path, torch.device("cpu"))
    classifier = load(model, precision="fast")
    pipeline = transformers.pipeline("text-classification", str(zoo.folder(name)))
    np.testing.assert_allclose(classifier.predict(TEXTS), pipeline_scores(pipeline, TEXTS), atol=1e-5)
    use_fully(classifier)
    assert model.get_input_embeddings().weight.is_meta


def test_the_fingerprint_follows_weights_that_lie_on_disk(tmp_path):
    def fingerprint(folder, shift):
        model, tokenizer = make("bert")
        model.classifier.bias.data[0] += shift
        return load((accelerate.disk_offload(model, tmp_path / folder, torch.device("cpu")), tokenizer)).fingerprint()

    assert fingerprint("one", 0) == fingerprint("same", 0) != fingerprint("other", 0.1)


@pytest.mark.parametrize(("name", "limit"), [("deberta-v2", 2 * LIMIT), ("t5", 600), ("xlnet", 600)])
def test_relative_positions_read_as_far_as_the_pipeline_does(tmp_path, name, limit):
    model, tokenizer = make(name)
    tokenizer.model_max_length = limit
    classifier, texts = load(save(tmp_path, model, tokenizer)), [LONG_TEXT, TEXTS[1]]
    expected = pipeline_scores(transformers.pipeline("text-classification", str(tmp_path)), texts, truncation=True)
    assert classifier.max_tokens == limit
    np.testing.assert_allclose(classifier.predict(texts), expected, atol=1e-5)
    assert load(tmp_path, max_tokens=2 * limit).max_tokens == 2 * limit


def test_a_tokenizer_of_bytes_needs_no_vocabulary_file(tmp_path):
    save(tmp_path, make("t5", eos_token_id=1)[0], transformers.ByT5Tokenizer())
    expected = pipeline_scores(transformers.pipeline("text-classification", str(tmp_path)), TEXTS)
    np.testing.assert_allclose(load(tmp_path).predict(TEXTS), expected, atol=1e-5)


@pytest.mark.parametrize(
    "head", ["TokenClassification", "MultipleChoice", "QuestionAnswering", "NextSentencePrediction", "MaskedLM"]
)
def test_other_heads_are_refused_by_name(tmp_path, head):
    model, tokenizer = make("bert", labels=["one"] if head == "MultipleChoice" else ["a", "b"])
    other = getattr(transformers, f"BertFor{head}")(model.config)
    # Older checkpoints keep the pooler, and then hold every weight that a classifier has.
    other.bert.pooler = model.bert.pooler
    for source in (save(tmp_path, other, tokenizer), (other, tokenizer)):
        with pytest.raises(ModelError, match=f"BertFor{head}"):
            load(source)


def test_a_tagger_is_known_by_its_labels_whatever_its_class(tmp_path):
    model, tokenizer = make("bert", labels=["O", "B-PER", "I-PER"])
    save(tmp_path, model, tokenizer)
    model.config.architectures = ["HouseTagger"]
    with pytest.raises(ModelError, match="token classification"):
        load(save(tmp_path, model.config))


def test_a_pipeline_that_asks_for_a_softmax_gets_one():
    model, tokenizer = make("bert", labels=["a", "b", "c"], problem_type="multi_label_classification")
    pipeline = transformers.pipeline("text-classification", model, tokenizer=tokenizer, function_to_apply="softmax")
    np.testing.assert_allclose(load(pipeline).predict(TEXTS), pipeline_scores(pipeline, TEXTS), atol=1e-5)
    assert model.config.problem_type == "multi_label_classification"


def test_a_pipelines_own_steps_are_never_skipped():
    class Masking(transformers.TextClassificationPipeline):
        def preprocess(self, inputs, **settings):
            return super().preprocess(inputs.replace("40", "NUMBER"), **settings)

    model, tokenizer = make("bert")
    with pytest.raises(ModelError, match="Masking has steps of its own"):
        load(Masking(model=model, tokenizer=tokenizer))


def test_a_pipeline_gives_its_own_probabilities():
    model, tokenizer = make("bert")
    pipeline = transformers.pipeline("text-classification", model, tokenizer=tokenizer, truncation=True, max_length=6)
    classifier = load(pipeline)
    expected = [{x["label"]: x["score"] for x in reply} for reply in pipeline(TEXTS, top_k=None)]
    np.testing.assert_allclose(classifier.predict(TEXTS), [[x["bad"], x["good"]] for x in expected], atol=1e-5)


@pytest.mark.parametrize("multi_label", [False, True])
def test_zero_shot_scores_are_those_of_the_pipeline(multi_label):
    model, tokenizer = make("nli")
    labels = ["lamp", "a sturdy chair", "price"]
    settings = {"candidate_labels": labels, "hypothesis_template": "It is a {}.", "multi_label": multi_label}
    pipeline = transformers.pipeline("zero-shot-classification", model, tokenizer=tokenizer, **settings)
    expected = [[reply["scores"][reply["labels"].index(label)] for label in labels] for reply in pipeline(TEXTS)]
    np.testing.assert_allclose(load(pipeline).predict(TEXTS), expected, atol=1e-5)
    named = load((model, tokenizer), labels=labels, template="It is a {label}.", multi_label=multi_label)
    np.testing.assert_allclose(named.predict(TEXTS), expected, atol=1e-5)


def test_an_entailment_model_without_labels_classifies_pairs(zoo):
    assert load(zoo.folder("nli")).labels == ("contradiction", "neutral", "entailment")
    with pytest.raises(ModelError, match="single texts"):
        zoo["zero-shot"].predict([("a", "b")])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("nli", {"template": "It is {label}."}, "--labels A,B"),
        ("nli", {"template": "It is.", "labels": "a,b"}, "hypothesis with"),
        ("nli", {"template": "word " * 70 + "{label}", "labels": "a,b"}, "no room"),
        ("bert", {"template": "It is {label}.", "labels": "a,b"}, "no outputs named entailment"),
        ("bert", {"template": "Review: {text}"}, "takes no prompt"),
    ],
)
def test_templates_that_dont_fit_the_model_are_refused(zoo, name, options, message):
    with pytest.raises((ModelError, OptionError), match=message):
        load(zoo.folder(name), **options)


def test_things_that_cant_classify_are_refused():
    model, tokenizer = make("bert")
    for thing, message in [(model, "Pass both"), ((model.base_model, tokenizer), "no classification head"), (3, "int")]:
        with pytest.raises(ModelError, match=message):
            load(thing)
