import json

import numpy as np
import peft
import pytest
import torch
import transformers

from tests.models.tiny import PROMPT, TEXTS, ask, load, make, make_tokenizer, save
from tipover.core.errors import ModelError, OptionError
from tipover.explain.attention import Attention

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:peft")


def adapted(base, task, **settings):
    """As after training: the adapter and any head differ from what a fresh load would make."""
    auto = transformers.AutoModelForCausalLM if task == "CAUSAL_LM" else transformers.AutoModelForSequenceClassification
    torch.manual_seed(1)
    config = peft.LoraConfig(task_type=task, target_modules="all-linear", init_lora_weights=False)
    model = peft.get_peft_model(auto.from_pretrained(base, **settings), config).eval()
    torch.manual_seed(2)
    return model


@pytest.mark.parametrize("family", ["qwen2", "distilbert", "roberta"])
def test_an_adapter_with_its_own_head_answers_as_it_did_in_training(tmp_path, family):
    model, tokenizer = make("qwen2-lm" if family == "qwen2" else family)
    base = save(tmp_path / "base", model if family == "qwen2" else model.base_model, tokenizer)
    trained = adapted(base, "SEQ_CLS", num_labels=3, id2label={i: f"LABEL_{i}" for i in range(3)})
    with torch.no_grad():
        expected = [trained(**tokenizer(text, return_tensors="pt")).logits[0].numpy() for text in TEXTS]
    classifier = load(save(tmp_path / "adapter", trained), labels="a,b,c")
    assert classifier.labels == ("a", "b", "c")
    np.testing.assert_allclose(classifier.logits(TEXTS), expected, atol=1e-3)
    loaded = load((trained, tokenizer))
    np.testing.assert_allclose(loaded.logits(TEXTS), expected, atol=1e-4)
    assert any(Attention().explain(loaded, [ask(loaded, TEXTS[1])])[0].scores)
    assert not any(getattr(module, "merged", False) for module in trained.modules())


def test_an_adapter_on_an_entailment_model_is_the_classifier_that_it_was_trained_to_be(tmp_path):
    model, tokenizer = make("roberta", labels=["contradiction", "neutral", "entailment"])
    folder = save(tmp_path / "adapter", adapted(save(tmp_path / "base", model, tokenizer), "SEQ_CLS"))
    own = peft.AutoPeftModelForSequenceClassification.from_pretrained(folder).eval()
    with torch.no_grad():
        expected = [own(**tokenizer(text, return_tensors="pt")).logits[0].numpy() for text in TEXTS]
    for source in (folder, (own, tokenizer)):
        np.testing.assert_allclose(load(source, labels="bug,idea,question").logits(TEXTS), expected, atol=1e-3)
    with pytest.raises(OptionError, match=r"has 3 outputs.*--template"):
        load(folder, labels="bug,idea")
    assert load(folder, labels="bug,idea", template="It is a {label}.").kind == "zero-shot"


@pytest.mark.parametrize("task", ["TOKEN_CLS", None])
def test_an_adapter_for_tagging_is_refused(zoo, tmp_path, task):
    tagger = transformers.AutoModelForTokenClassification.from_pretrained(zoo.folder("bert"))
    with pytest.raises(ModelError, match=r"(?i)token ?classification"):
        load(save(tmp_path, peft.get_peft_model(tagger, peft.LoraConfig(task_type=task))))


def test_an_adapter_of_a_language_model_is_a_generative_classifier(zoo, tmp_path):
    trained = adapted(zoo.folder("qwen2-lm"), "CAUSAL_LM")
    found = load(save(tmp_path, trained), **PROMPT).logits(TEXTS)
    np.testing.assert_allclose(found, load(trained, **PROMPT).logits(TEXTS), atol=1e-3)
    assert not np.allclose(found, zoo["qwen2-lm"].logits(TEXTS), atol=0.1)


def test_an_adapter_that_added_a_pad_token_brings_its_embeddings(zoo, tmp_path):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(zoo.folder("gpt2-lm"))
    tokenizer = make_tokenizer("gpt2")
    tokenizer.add_special_tokens({"pad_token": "[PAD]"})
    model.resize_token_embeddings(len(tokenizer))
    model.config.pad_token_id = tokenizer.pad_token_id
    trained = peft.get_peft_model(model, peft.LoraConfig(task_type="SEQ_CLS", init_lora_weights=False)).eval()
    with torch.no_grad():
        expected = trained(**tokenizer(TEXTS, padding=True, padding_side="right", return_tensors="pt")).logits
    np.testing.assert_allclose(load(save(tmp_path, trained, tokenizer)).logits(TEXTS), expected, atol=1e-3)


def test_an_adapter_that_saved_no_head_is_refused(tmp_path):
    model, tokenizer = make("bert")
    trained = adapted(save(tmp_path / "base", model.base_model, tokenizer), None)
    with pytest.raises(ModelError, match="would be random"):
        load(save(tmp_path / "adapter", trained))


def test_a_missing_base_is_named(tmp_path):
    (tmp_path / "adapter_config.json").write_text(json.dumps({"base_model_name_or_path": str(tmp_path / "gone")}))
    with pytest.raises(ModelError, match=r"base_model_name_or_path.*gone"):
        load(tmp_path)
