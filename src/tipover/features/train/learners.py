"""A model that is about to be trained: how its rows become batches, and what its loss is.

Inputs are tokenised by the code that a scan uses, so a model is tested on what it was trained on.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from tipover.core.classifier import NO_LABELS
from tipover.core.errors import DataError
from tipover.core.records import LABEL_JOINER, ModelInput
from tipover.models.card import CARD_FILE, Card
from tipover.models.generative import GenerativeClassifier
from tipover.models.prompt import Prompt
from tipover.models.rows import TextEncoder
from tipover.models.transformer import TransformerClassifier
from tipover.runtime.batching import pad_right, padded_length
from tipover.runtime.checkpoints import hushed
from tipover.runtime.encoding import Batch, Tokens, collate
from tipover.writing.whole import write_whole

#: A text or a pair, and its label as the model spells it.
Example = tuple[ModelInput, str]
Encoded = tuple[Tokens, Any]

_NO_LOSS = -100
_CPU = torch.device("cpu")


class Learner(ABC):
    #: From the model's output and the batch's targets. None leaves it to the model.
    loss: Callable[..., torch.Tensor] | None = None

    def __init__(self, classifier: TransformerClassifier) -> None:
        self.classifier = classifier
        self.model, self._tokenizer = classifier.model, classifier.tokenizer
        self._pad_id = self.model.config.get_text_config().pad_token_id

    @abstractmethod
    def encode(self, examples: Sequence[Example]) -> list[Encoded]: ...

    @abstractmethod
    def _targets(self, targets: list[Any], width: int) -> torch.Tensor: ...

    def collate(self, encoded: list[Encoded]) -> Batch:
        width = padded_length(max(len(tokens["input_ids"]) for tokens, _ in encoded), self.classifier.max_tokens)
        batch = collate([tokens for tokens, _ in encoded], width, self._pad_id, _CPU)
        return batch | {"labels": self._targets([target for _, target in encoded], width)}

    def save(self, folder: Path) -> None:
        if self._tokenizer.pad_token_id is None:
            self._tokenizer.pad_token_id = self._pad_id
        # A head reads absolute positions as it was trained to, whoever loads it.
        self._tokenizer.padding_side = "right"
        with hushed():
            self._tokenizer.save_pretrained(folder)
            self.model.save_pretrained(folder)

    def _index(self, label: str) -> int:
        if label not in (labels := self.classifier.labels):
            raise DataError(f"{self.classifier.name} has no label {label!r}. Its labels are {', '.join(labels)}.")
        return labels.index(label)


class HeadLearner(Learner):
    def encode(self, examples: Sequence[Example]) -> list[Encoded]:
        encoder = TextEncoder(self._tokenizer, self.classifier.max_tokens)
        rows = encoder.rows([self._without_end_tokens(given) for given, _ in examples])
        return [(row, self._target(label)) for row, (_, label) in zip(rows, examples, strict=True)]

    def loss(self, output: Any, targets: torch.Tensor, **_: object) -> torch.Tensor:
        logits = output.logits.float()
        if self.classifier.multi_label or logits.shape[1] == 1:
            return torch.nn.functional.binary_cross_entropy_with_logits(logits, targets.view_as(logits).float())
        return torch.nn.functional.cross_entropy(logits, targets)

    def _target(self, label: str) -> int | list[bool]:
        if not self.classifier.multi_label:
            return self._index(label)
        chosen = [self._index(name) for name in label.split(LABEL_JOINER) if name != NO_LABELS]
        return [index in chosen for index in range(len(self.classifier.labels))]

    def _targets(self, targets: list[Any], width: int) -> torch.Tensor:
        return torch.tensor(targets)

    def _without_end_tokens(self, given: ModelInput) -> ModelInput:
        """BART and T5 heads refuse a batch whose rows differ in how many they hold, and HTML has `</s>`."""
        if not self.model.config.is_encoder_decoder:
            return given
        end = self._tokenizer.eos_token
        return (
            given.replace(end, " ")
            if isinstance(given, str)
            else (given[0].replace(end, " "), given[1].replace(end, " "))
        )


class GenerativeLearner(Learner):
    """The loss falls on the label and the end token, never on the prompt."""

    def __init__(self, classifier: GenerativeClassifier, *, chat: bool) -> None:
        super().__init__(classifier)
        self._card = Card(format=1, template=classifier.template, labels=classifier.labels, chat=chat)
        self._continued = not self.model.config.is_encoder_decoder
        # An encoder-decoder's tokenizer has put the end token in the label already.
        end = self._tokenizer.eos_token_id
        self._end = [end] if self._continued and end is not None else []
        limit = classifier.max_tokens - len(self._end)
        self._prompt = Prompt(
            self._tokenizer, classifier.template, classifier.labels, limit, chat=chat, continued=self._continued
        )

    def encode(self, examples: Sequence[Example]) -> list[Encoded]:
        encoded: list[Encoded] = []
        for given, label in examples:
            prompt, answer = self._prompt.fill(given).ids, self._prompt.labels[self._index(label)] + self._end
            if self._continued:
                encoded.append(({"input_ids": prompt + answer}, [_NO_LOSS] * len(prompt) + answer))
            else:
                encoded.append(({"input_ids": prompt}, answer))
        return encoded

    def save(self, folder: Path) -> None:
        super().save(folder)
        write_whole(folder / CARD_FILE, [self._card.model_dump_json(indent=2), "\n"])

    def _targets(self, targets: list[Any], width: int) -> torch.Tensor:
        return pad_right(targets, width if self._continued else max(map(len, targets)), _NO_LOSS, _CPU)
