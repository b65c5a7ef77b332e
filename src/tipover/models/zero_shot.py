"""An entailment model as a classifier: each label is a hypothesis, scored as transformers' pipeline scores it."""

from collections.abc import Sequence
from typing import Any

import torch

from tipover.core.errors import ModelError, OptionError
from tipover.core.records import ModelInput, Seed
from tipover.models.options import ModelOptions
from tipover.models.rows import Row, TextEncoder, require_room
from tipover.models.transformer import TransformerClassifier
from tipover.runtime.encoding import Batch

USUAL_HYPOTHESIS = "This example is {label}."


def find_output(model: Any, *prefixes: str) -> int | None:
    """By name, since entailment models put their outputs in every order."""
    return next((int(i) for i, name in model.config.id2label.items() if str(name).lower().startswith(prefixes)), None)


class ZeroShotClassifier(TransformerClassifier):
    kind = "zero-shot"

    def __init__(self, model: Any, tokenizer: Any, name: str, options: ModelOptions) -> None:
        super().__init__(model, tokenizer, name, options)
        self.template = options.template or USUAL_HYPOTHESIS
        hypothesis = self.template.replace("{}", "{label}")
        if "{label}" not in hypothesis:
            raise OptionError(f"A zero-shot --template is a hypothesis with {{label}}, such as {USUAL_HYPOTHESIS!r}.")
        self.labels, self.multi_label = options.labels, options.multi_label
        if len(self.labels) < (1 if self.multi_label else 2):
            raise OptionError("A zero-shot classifier needs labels to choose between. Add --labels A,B.")
        self._for = find_output(model, "entail")
        self._against = find_output(model, "contra", "not_entail", "non_entail") if self.multi_label else None
        if self._for is None or (self.multi_label and self._against is None):
            raise ModelError(
                f"{name} has no outputs named entailment and contradiction, so it can't classify zero-shot. "
                "Name an entailment model, or leave out --template."
            )
        self._hypotheses = [hypothesis.replace("{label}", label) for label in self.labels]
        lengths = [len(tokenizer("", text)["input_ids"]) for text in self._hypotheses]
        require_room(self.max_tokens, max(lengths))
        self._longest = self._hypotheses[lengths.index(max(lengths))]
        self._encoder = TextEncoder(tokenizer, self.max_tokens, "only_first")

    def visible_lengths(self, seeds: Sequence[Seed]) -> list[int]:
        return [self._encoder.visible_length(Seed(seed.row, seed.text, partner=self._longest)) for seed in seeds]

    def describe(self) -> dict[str, object]:
        return super().describe() | {"template": self.template}

    def _rows(self, inputs: Sequence[ModelInput]) -> list[list[Row]]:
        texts = [text for text in inputs if isinstance(text, str)]
        if len(texts) < len(inputs):
            raise ModelError(f"A zero-shot classifier takes single texts. To test {self.name} on pairs, drop --labels.")
        rows = iter(self._encoder.rows([(text, hypothesis) for text in texts for hypothesis in self._hypotheses]))
        return [[Row(next(rows), [label]) for label in range(len(self.labels))] for _ in texts]

    def _traced_rows(self, seed: Seed) -> list[Row]:
        spans = [self._encoder.spans(Seed(seed.row, seed.text, partner=text)) for text in self._hypotheses]
        return [Row(row.tokens, row.labels, spans[row.labels[0]]) for row in self._rows([seed.model_input()])[0]]

    def _forward(self, model: Any, batch: Batch, rows: Sequence[Row], **options: bool) -> tuple[torch.Tensor, Any]:
        output = model(**batch, **options)
        logits = output.logits.float()
        scores = logits[:, self._for] - (0 if self._against is None else logits[:, self._against])
        columns = torch.eye(len(self.labels), device=scores.device)[[row.labels[0] for row in rows]]
        return scores[:, None] * columns, output
