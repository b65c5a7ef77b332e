"""Tiny models with random weights, of each architecture. They are built here, so nothing is downloaded."""

import warnings

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

from tipover.core.options import build
from tipover.core.protocols import Question
from tipover.core.records import Seed
from tipover.core.words import split_words
from tipover.lang.en import ENGLISH
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions

TEXTS = ["Fine", "The lid cracked on day two", "A sturdy chair, and a good price.", "Was <s>40</s> now 25"]
LONG_TEXT = "The lamp works. " * 300 + "I hate it."
LIMIT = 64
HEADS = ["bert", "distilbert", "roberta", "bart", "t5", "gpt2", "qwen2"]
PROMPT = {"template": "Review: {text}\nVerdict:", "labels": ["very bad", "very good", "fine"]}
#: Each kind of transformers classifier: its folder in the zoo, and its options.
KINDS = {name: (name, {}) for name in HEADS} | {
    "gpt2-lm": ("gpt2-lm", PROMPT),
    "qwen2-lm": ("qwen2-lm", PROMPT),
    "t5-lm": ("t5-lm", PROMPT),
    "zero-shot": ("nli", {"labels": ["lamp", "chair", "price"]}),
}

_CORPUS = [
    *TEXTS[:3],
    "The lamp works. I hate it.",
    "Review: very good\nVerdict: very bad fine",
    "This example is nice",
]
_DECODER_TOKENS = {"eos_token": "</s>", "bos_token": "</s>"}
_ALL_TOKENS = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}


def load(source, **options):
    return load_classifier(source, build(ModelOptions, {"precision": "exact"} | options))


def ask(classifier, text, max_queries=None, **seed):
    seed = Seed(0, text, **seed)
    [answer] = classifier.answer([seed.model_input()], exact=True)
    return Question(seed, answer.label, tuple(split_words(text)), max_queries, language=ENGLISH)


def make_tokenizer(family):
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    if family in ("bert", "distilbert", "xlnet", "deberta-v2"):
        letters = "abcdefghijklmnopqrstuvwxyz0123456789.,:"
        words = sorted({word.text.lower() for text in _CORPUS for word in split_words(text)} - {*letters})
        pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", *words, *letters, *(f"##{letter}" for letter in letters)]
        core = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}, unk_token="[UNK]"))
        core.normalizer, core.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
        core.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
        tokens = {"cls_token": "[CLS]", "pad_token": "[PAD]", "sep_token": "[SEP]", "unk_token": "[UNK]"}
        if family == "bert":
            tokens["model_input_names"] = ["input_ids", "token_type_ids", "attention_mask"]
        return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **tokens)
    core = Tokenizer(models.BPE())
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    core.train_from_iterator(
        _CORPUS, trainers.BpeTrainer(special_tokens=specials, initial_alphabet=alphabet, show_progress=False)
    )
    if family in ("gpt2", "qwen2"):
        # No pad token, and saved for generating.
        return transformers.PreTrainedTokenizerFast(tokenizer_object=core, padding_side="left", **_DECODER_TOKENS)
    if family == "t5":
        core.post_processor = processors.TemplateProcessing("$A </s>", "$A </s> $B </s>", [("</s>", 2)])
        return transformers.PreTrainedTokenizerFast(tokenizer_object=core, model_max_length=LIMIT, **_ALL_TOKENS)
    core.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **_ALL_TOKENS)


def make_config(family, vocabulary, **settings):
    usual = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    usual |= {"max_position_embeddings": LIMIT, "initializer_range": 0.2}
    decoder = {"pad_token_id": None, "bos_token_id": 2, "eos_token_id": 2}
    sides = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
    own = {
        "bert": usual | {"pad_token_id": 1},
        "distilbert": usual | {"pad_token_id": 1, "hidden_dim": 32},
        "roberta": usual | {"max_position_embeddings": LIMIT + 2},
        "deberta-v2": usual
        | {"pad_token_id": 1, "pooler_hidden_size": 32, "position_biased_input": False, "relative_attention": True}
        | {"position_buckets": 16, "pos_att_type": ["p2c", "c2p"]},
        "gpt2": usual | decoder,
        "qwen2": usual | decoder | {"num_key_value_heads": 1},
        "xlnet": {"d_model": 32, "n_layer": 1, "n_head": 2, "d_inner": 32, "pad_token_id": 1, "initializer_range": 0.2},
        "bart": {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sides.items()}
        | {"d_model": 32, "max_position_embeddings": LIMIT, "init_std": 0.2},
        "t5": {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 2, "num_heads": 2}
        | {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 1},
    }
    return transformers.AutoConfig.for_model(family, vocab_size=vocabulary, **(own[family] | settings))


def make(name, **settings):
    """A model and its tokenizer. `name` is a family for a head, FAMILY-lm for a language model, or nli."""
    family = "bart" if name == "nli" else name.removesuffix("-lm")
    tokenizer = make_tokenizer(family)
    if name.endswith("-lm"):
        auto = transformers.AutoModelForSeq2SeqLM if family == "t5" else transformers.AutoModelForCausalLM
    else:
        auto = transformers.AutoModelForSequenceClassification
        labels = ["contradiction", "neutral", "entailment"] if name == "nli" else ["bad", "good"]
        labels = settings.pop("labels", labels)
        settings |= {"id2label": dict(enumerate(labels)), "label2id": {label: i for i, label in enumerate(labels)}}
    torch.manual_seed(0)
    return auto.from_config(make_config(family, len(tokenizer), **settings)).eval(), tokenizer


def save(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return folder


class Zoo:
    """Saves and loads each model once."""

    def __init__(self, root):
        self._root, self._loaded = root, {}

    def folder(self, name):
        return self._root / name if (self._root / name).exists() else save(self._root / name, *make(name))

    def __getitem__(self, kind):
        if kind not in self._loaded:
            name, options = KINDS[kind]
            self._loaded[kind] = load(self.folder(name), **options)
        return self._loaded[kind]


def export_onnx(folder, *, fixed=False, graph="model.onnx"):
    """The tiny BERT, with inputs of any shape or of one row of 16 tokens."""
    model, tokenizer = make("bert")
    model.set_attn_implementation("eager")
    names = ["input_ids", "attention_mask", "token_type_ids"]
    example = tokenizer("Fine", padding="max_length", max_length=16, return_tensors="pt")
    axes = None if fixed else {name: {0: "rows", 1: "tokens"} for name in names}
    (folder / graph).parent.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            tuple(example[name] for name in names),
            folder / graph,
            input_names=names,
            output_names=["logits"],
            dynamic_axes=axes,
            dynamo=False,
        )
    return save(folder, model.config, tokenizer)
