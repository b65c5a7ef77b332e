"""Run one of TextAttack's recipes on benchmark rows. Use the Python that peers-env.sh builds."""

import argparse
import json
import os
import sys
import time
from itertools import islice
from pathlib import Path
from typing import Any

RECIPES = {"deepwordbug": "DeepWordBugGao2018", "pwws": "PWWSRen2019"}
# Read at start-up only. PWWS orders its synonyms by hash, which decides ties.
ENVIRONMENT = {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}


class Classifier:
    """A TextAttack model wrapper that pads to the batch. TextAttack's own pads every query to the model's limit."""

    def __init__(self, name: str) -> None:
        import torch
        import transformers as hf

        torch.set_num_threads(1)
        torch.set_grad_enabled(False)
        self.tokenizer: Any = hf.AutoTokenizer.from_pretrained(name)
        self.model: Any = hf.AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).eval()
        self.label_ids = {label.lower(): int(index) for index, label in self.model.config.id2label.items()}
        # The text after the attacked part. It comes into the model's view when an edit saves tokens.
        self.suffix = ""

    def __call__(self, texts: list[str]) -> Any:
        return self.logits([text + self.suffix for text in texts])

    def logits(self, texts: list[str]) -> Any:
        batch = self.tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        return self.model(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"]).logits

    def predict(self, text: str) -> int:
        return int(self.logits([text]).argmax())

    def split(self, text: str) -> tuple[str, str]:
        """The part that the model reads, up to the end of its last word, and the remainder."""
        tokens = self.tokenizer(text, truncation=True, return_offsets_mapping=True)
        if len(tokens["input_ids"]) < self.tokenizer.model_max_length:
            return text, ""
        cut = max(end for _, end in tokens["offset_mapping"])
        while text[cut - 1 : cut + 1].isalnum() and cut < len(text):
            cut += 1
        return text[:cut], text[cut:]


class Estimator:
    """The same for a scikit-learn pipeline, which reads a text whole."""

    def __init__(self, file: str) -> None:
        import joblib

        self.model: Any = joblib.load(file)
        self.label_ids = {label.lower(): index for index, label in enumerate(self.model.classes_)}

    def __call__(self, texts: list[str]) -> Any:
        return self.model.predict_proba(texts)

    def predict(self, text: str) -> int:
        return int(self([text]).argmax())

    def split(self, text: str) -> tuple[str, str]:
        return text, ""


class Peer:
    def __init__(self, recipe: str, classifier: Classifier | Estimator) -> None:
        import nltk

        # TextAttack fetches NLTK data on import and again for PWWS; peers-env.sh has installed it.
        nltk.download = lambda *_, **__: True
        os.environ["TA_CACHE_DIR"] = str(Path(sys.prefix) / "textattack-cache")
        import textattack

        textattack.models.wrappers.ModelWrapper.register(type(classifier))
        self.classifier = classifier
        self.set_seed = textattack.shared.utils.set_seed
        self.success = textattack.attack_results.SuccessfulAttackResult
        self.attack = getattr(textattack.attack_recipes, RECIPES[recipe]).build(classifier)
        # WordNet and the model's weights load on first use, which must not count against the first row.
        warm_up = "A good film."
        self.attack.attack(warm_up, classifier.predict(warm_up))

    def run(self, row: int, text: str, label: str) -> dict[str, object]:
        classifier = self.classifier
        truth = classifier.label_ids[label.lower()]
        # With its own seed and empty caches, a row does not depend on where a run was resumed.
        self.set_seed(row)
        self.attack.clear_cache()
        start = time.process_time()
        head, remainder = classifier.split(text)
        # One more window is all that can come into view; tokenizing the rest for each query would only cost time.
        classifier.suffix, _ = classifier.split(remainder)
        result = self.attack.attack(head, truth)
        cpu_seconds = time.process_time() - start

        status, variant = "held", None
        if result.original_result.output != truth:
            status = "misclassified"
        elif isinstance(result, self.success):
            edited = result.perturbed_result.attacked_text.text + remainder
            if classifier.predict(edited) != truth:
                status, variant = "flipped", edited
        return {
            "row": row,
            "label": label,
            "status": status,
            "original": text,
            "variant": variant,
            "queries": self.attack.goal_function.num_queries,
            "cpu_seconds": round(cpu_seconds, 4),
        }


def resume(out: Path, rows: dict[int, dict[str, str]]) -> set[int]:
    """The rows that `out` already holds. A last line that an interrupted run left unfinished is dropped."""
    if not out.exists():
        return set()
    complete, newline, _ = out.read_bytes().rpartition(b"\n")
    done = {record["row"]: record["original"] for record in map(json.loads, complete.splitlines())}
    if any(rows[row]["text"] != text for row, text in done.items() if row in rows):
        sys.exit(f"{out} holds results for other rows. Name another output file.")
    os.truncate(out, len(complete + newline))
    return set(done)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", choices=RECIPES)
    parser.add_argument("model", help="a Hugging Face model's name or folder, or a scikit-learn FILE.joblib")
    parser.add_argument("source", type=Path, metavar="ROWS.jsonl", help='one {"text", "label"} object a line')
    parser.add_argument("out", type=Path, metavar="OUT.jsonl", help="appended to; rows already there are skipped")
    parser.add_argument("--rows", type=int, metavar="N", help="take the first N rows (default: all)")
    args = parser.parse_args()

    with args.source.open(encoding="utf-8") as lines:
        rows = {number: json.loads(line) for number, line in enumerate(islice(lines, args.rows), start=1)}
    pending = sorted(rows.keys() - resume(args.out, rows))
    if not pending:
        return
    classifier = Estimator(args.model) if args.model.endswith(".joblib") else Classifier(args.model)
    if unknown := {row["label"].lower() for row in rows.values()} - classifier.label_ids.keys():
        sys.exit(f"The model has no label {sorted(unknown)}. Use its labels: {sorted(classifier.label_ids)}.")
    peer = Peer(args.recipe, classifier)
    args.out.parent.mkdir(parents=True, exist_ok=True)
    with args.out.open("a", encoding="utf-8") as out:
        for number in pending:
            record = peer.run(number, rows[number]["text"], rows[number]["label"])
            print(json.dumps(record), file=out, flush=True)
            print(f"{args.out}: row {number} {record['status']} in {record['cpu_seconds']} s", flush=True)


if __name__ == "__main__":
    if not ENVIRONMENT.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | ENVIRONMENT)
    main()
