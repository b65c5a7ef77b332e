from tipover.helpers.llm.load import load_llm
from tipover.relations.paper.llm.operators import make_rewriter


def load_rewriter(options, fast=True):
    return make_rewriter(load_llm(options, device="cpu", fast=fast))
