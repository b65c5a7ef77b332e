"""Fine-tune the small multilingual classifiers that languages.py scans."""

import random
from pathlib import Path

from tasks import read_rows

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EPOCHS = {"intents": 4, "topics": 1}
BATCH, LEARNING_RATE, TOKENS = 16, 1e-4, 128


def train(task: str, data: Path, out: Path) -> None:
    """Embeddings are frozen. Batches hold rows of like length and run in bfloat16, which makes it a few minutes."""
    import torch
    import transformers as hf

    hf.set_seed(0)
    rows = read_rows(data / f"{task}_train.csv", ("text",))
    labels = sorted({label for _, label in rows})
    tokenizer = hf.AutoTokenizer.from_pretrained(BASE, model_max_length=TOKENS)
    model = hf.AutoModelForSequenceClassification.from_pretrained(
        BASE, id2label=dict(enumerate(labels)), label2id={label: i for i, label in enumerate(labels)}
    )
    model.base_model.embeddings.requires_grad_(False)
    lengths = [len(ids) for ids in tokenizer([text for text, _ in rows], truncation=True)["input_ids"]]
    batches = []
    for _ in range(EPOCHS[task]):
        order = sorted(range(len(rows)), key=lambda i: lengths[i] + random.uniform(-3, 3))
        epoch = [[rows[i] for i in order[start : start + BATCH]] for start in range(0, len(rows), BATCH)]
        batches += random.sample(epoch, len(epoch))
    optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], LEARNING_RATE, fused=True)
    schedule = hf.get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    model.train()
    for batch in batches:
        inputs = tokenizer([text for text, _ in batch], truncation=True, padding=True, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16):
            loss = model(**inputs, labels=torch.tensor([labels.index(label) for _, label in batch])).loss
        loss.backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    tokenizer.save_pretrained(out)
    model.save_pretrained(out)
