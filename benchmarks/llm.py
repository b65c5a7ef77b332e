"""The cost of the in-process LLM operators, against plain `generate` and an unbatched gate, on one thread.

    python benchmarks/llm.py sst2_train.csv [--llm NAME] [--seeds 20] [--plain-seeds 5] [--out variants.jsonl]

The variants in --out are for judging their validity.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

import torch
from tasks import TASKS, read_rows

from tipover.core.edits import Edit
from tipover.core.protocols import Question, Target
from tipover.core.records import Seed, Trigger, Variant
from tipover.core.words import split_words
from tipover.features.scan.planning import make_gate, make_plan, make_toolkit
from tipover.helpers.llm.load import load_llm
from tipover.helpers.llm.options import LlmOptions
from tipover.relations.paper.llm.operators import LlmAblate, LlmInject, make_rewriter
from tipover.relations.paper.llm.requests import Rewrite
from tipover.runtime.checkpoints import load_checkpoint
from tipover.runtime.clock import Stopwatch
from tipover.runtime.hub import locate

ASKS = {"ablate": 'Replace "{}" with a milder word', "inject": 'Add the word "{}"'}
EXAMPLES = {
    "ablate": ("The cast is excellent, but the plot is thin.", "excellent", "The cast is good, but the plot is thin."),
    "inject": ("It crashes when I open a file.", "simple", "It crashes when I open a simple file."),
}


class PlainRewriter:
    """One request a call, in the checkpoint's own precision: the whole sentence, then the self-check."""

    def __init__(self, name):
        self.model, self.tokenizer = load_checkpoint("AutoModelForCausalLM", locate(name), name, dtype="auto")

    def rewrite(self, requests):
        return [self.answer(request) for request in requests]

    def answer(self, request):
        ask = ASKS[request.kind] + ", and change nothing else:\n{}"
        old, word, new = EXAMPLES[request.kind]
        messages = [
            {"role": "user", "content": ask.format(word, old)},
            {"role": "assistant", "content": f"{new}\nMeaning kept: yes\nGrammatical: yes"},
            {"role": "user", "content": ask.format(request.word, request.sentence)},
        ]
        inputs = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        limit = len(self.tokenizer.encode(request.sentence)) + 24
        tokens = self.model.generate(**inputs, max_new_tokens=limit, do_sample=False)[0, inputs.input_ids.shape[1] :]
        sentence, _, check = self.tokenizer.decode(tokens, skip_special_tokens=True).partition("\n")
        return Rewrite(sentence, "kept: no" not in check, "Grammatical: no" not in check)


def make_targets(plan, path, count):
    """Rows of sentence length. Each row's strongest word is a trigger for its label."""
    texts = [text for text, _ in read_rows(path, ("text",)) if 8 <= len(text.split()) <= 30]
    seeds = [Seed(row, text) for row, text in enumerate(random.Random(1).sample(texts, count))]
    labels = [answer.label for answer in plan.classifier.answer([seed.text for seed in seeds])]
    questions = [
        Question(seed, label, tuple(split_words(seed.text))) for seed, label in zip(seeds, labels, strict=True)
    ]
    rankings = [tuple(found.ranked()) for found in plan.explainer.explain(plan.classifier, questions)]
    triggers = tuple(Trigger(words[0].text, label) for words, label in zip(rankings, labels, strict=True))
    return [
        Target(seed, label, words, len(seed.text), triggers=triggers)
        for seed, label, words in zip(seeds, labels, rankings, strict=True)
    ]


def generate(rewriter, targets):
    """The variants, and what they cost."""
    variants, problems, watch = [], Counter(), Stopwatch()
    for operator in (LlmAblate(lambda: rewriter), LlmInject(lambda: rewriter)):
        for target, proposal in zip(targets, operator.propose(targets), strict=True):
            problems += proposal.problems
            variants += [Variant(target.text, m.edits, operator.relation) for m in proposal.moves]
    requests = len(variants) + problems.total()
    costs = {"requests": requests, "variants": len(variants), "problems": problems}
    return variants, costs | {"llm_seconds_a_request": round(watch.cpu_seconds / requests, 3)}


def verify(options, batches):
    """With a gate of its own, which remembers no scores."""
    gate = make_gate({"preset": "paper"}, make_toolkit(options))
    gate.judge([Variant("A fine day.", (Edit(2, 6, "nice"),), "wording")])  # This reads the weights in.
    watch = Stopwatch()
    judgements = [judgement for batch in batches for judgement in gate.judge(batch)]
    return judgements, {"gate_seconds_a_variant": round(watch.cpu_seconds / len(judgements), 3)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--llm", default=LlmOptions().llm)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--plain-seeds", type=int, default=5, help="0 leaves the comparison out")
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)

    options = {"preset": "paper", "operator": ["delete"], "device": "cpu", "threads": 1}
    plan = make_plan(TASKS["sst2"].hub_model, options, make_toolkit(options), 0)
    targets = make_targets(plan, arguments.data, arguments.seeds)
    llm = load_llm(LlmOptions(llm=arguments.llm, llm_cache="off"), device="cpu", fast=True)
    variants, ours = generate(make_rewriter(llm), targets)
    judgements, cost = verify(options, [variants])
    results = {"llm": arguments.llm, "tipover": ours | cost | {"passed_gate": sum(j.passed for j in judgements)}}
    if arguments.plain_seeds:
        _, plain = generate(PlainRewriter(arguments.llm), targets[: arguments.plain_seeds])
        # On the same variants, as if each of its requests had given one.
        results["plain"] = plain | verify(options, [[variant] for variant in variants])[1]
        slow, fast = (
            results[name]["llm_seconds_a_request"] + results[name]["gate_seconds_a_variant"]
            for name in ("plain", "tipover")
        )
        results["ratio"] = round(slow / fast, 1)
    if arguments.out:
        rows = (
            {"operator": v.operator, "original": v.original, "variant": v.text, "passed_gate": j.passed}
            for v, j in zip(variants, judgements, strict=True)
        )
        arguments.out.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
