"""Options for the helper models."""

from dataclasses import dataclass
from typing import Any

from tipover.core.options import option


@dataclass(frozen=True)
class HelperOptions:
    nli_model: str = option("cross-encoder/nli-deberta-v3-small", "Judges meaning.", metavar="NAME")
    fluency_model: str = option("openai-community/gpt2", "A causal language model; judges fluency.", metavar="NAME")
    mask_model: str = option("FacebookAI/roberta-base", "A masked language model; fits words in.", metavar="NAME")
    ner_model: str = option("dslim/distilbert-NER", "Finds names.", metavar="NAME")
    embedding_model: str = option(
        "sentence-transformers/all-MiniLM-L6-v2", "The independent witness of a text's label.", metavar="NAME"
    )
    helper_language: tuple[str, ...] = option(
        (),
        "A language for these models to judge, in place of the multilingual ones. Repeatable. Default: en.",
        metavar="CODE",
    )
    language: str | None = option(
        None, "The texts' language. Default: the data's language column, or else detected.", metavar="CODE"
    )
    language_pack: tuple[Any, ...] = option((), "A tipover.Language of your own. Repeatable.", metavar="py:FILE:NAME")
