"""Tiny random stand-ins for the models of the paper's gate."""

import torch

from tests.models import tiny
from tipover.core.errors import ModelError
from tipover.helpers.entailment import Entailment


def make_judges(root):
    """The options that name them."""
    # The gate refuses an entailment model that fails a known pair. One of the two orders passes it.
    for labels in (["entailment", "other"], ["other", "entailment"]):
        nli = tiny.save(root / labels[0], *tiny.make("bert", labels=labels, max_position_embeddings=128))
        try:
            Entailment(str(nli), torch.device("cpu"), fast=False)
            break
        except ModelError:
            continue
    return {"nli_model": str(nli), "fluency_model": str(tiny.save(root / "lm", *tiny.make("gpt2-lm")))}
