"""Train the small classifiers that the benchmarks scan."""

import argparse
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tasks import read_rows


@dataclass(frozen=True)
class Recipe:
    file: str
    columns: tuple[str, ...]
    rows_per_label: int
    tokens: int
    epochs: int
    base: str = "distilbert/distilbert-base-uncased"
    learning_rate: float = 5e-5


_BANKING = "wild/banking77_train.csv"
RECIPES = {
    "agnews": Recipe("agnews_train.csv", ("text",), rows_per_label=600, tokens=96, epochs=1),
    "github": Recipe("github_issues_train.csv", ("title", "body"), rows_per_label=500, tokens=64, epochs=2),
    "banking77": Recipe(_BANKING, ("text",), 50, 48, 3, "sentence-transformers/all-MiniLM-L6-v2", 3e-4),
}


def train(name: str, data: Path, out: Path) -> None:
    if name in RECIPES:
        finetune(RECIPES[name], data, out)
    else:
        fit_tfidf(data / _BANKING, out)


def fit_tfidf(file: Path, out: Path) -> None:
    import joblib
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(C=10, max_iter=300))
    out.parent.mkdir(parents=True, exist_ok=True)
    joblib.dump(model.fit(*zip(*read_rows(file, ("text",)), strict=True)), out)


def finetune(recipe: Recipe, data: Path, out: Path) -> None:
    import torch
    import transformers as hf

    from tipover.runtime.precision import fastest_arithmetic

    hf.set_seed(0)
    rows = read_rows(data / recipe.file, recipe.columns)
    random.Random(0).shuffle(rows)
    labels = sorted({label for _, label in rows})
    rows = [row for label in labels for row in [r for r in rows if r[1] == label][: recipe.rows_per_label]]
    tokenizer = hf.AutoTokenizer.from_pretrained(recipe.base, model_max_length=recipe.tokens)
    model = hf.AutoModelForSequenceClassification.from_pretrained(
        recipe.base, id2label=dict(enumerate(labels)), label2id={label: i for i, label in enumerate(labels)}
    )
    # A third of the weights, and little to gain from them on so few rows.
    model.base_model.embeddings.requires_grad_(False)
    examples = [{**tokenizer(text, truncation=True), "label": labels.index(label)} for text, label in rows]
    with tempfile.TemporaryDirectory() as scratch:
        arguments = hf.TrainingArguments(
            scratch,
            num_train_epochs=recipe.epochs,
            per_device_train_batch_size=16,
            learning_rate=recipe.learning_rate,
            warmup_steps=0.1,
            save_strategy="no",
            dataloader_pin_memory=False,
            use_cpu=True,
            bf16=fastest_arithmetic(torch.device("cpu")) == "bfloat16",
        )
        hf.Trainer(model, arguments, train_dataset=examples, processing_class=tokenizer).train()
    tokenizer.save_pretrained(out)
    model.save_pretrained(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=[*RECIPES, "banking77-tfidf"])
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    train(args.task, args.data, args.out)
