"""Options for loading the model under test."""

from dataclasses import dataclass
from typing import Literal

from tipover.core.errors import OptionError
from tipover.core.options import flag, option

KEY_VARIABLE = "TIPOVER_MODEL_KEY"


@dataclass(frozen=True)
class ModelOptions:
    labels: tuple[str, ...] = option(
        (),
        "The labels of a prompted, generative or zero-shot classifier, or names for another model's outputs, in order.",
        metavar="A,B,...",
    )
    template: str | None = option(
        None,
        "A prompt with {text}, or for openai: and ollama: also a file that holds one; "
        "or a zero-shot classifier's hypothesis, with {label}.",
        metavar="TEXT",
    )
    model_url: str | None = option(
        None,
        f"The server of an openai: or ollama: model. A key is read from {KEY_VARIABLE}.",
        metavar="URL",
        resumable=True,
    )
    free_replies: bool = option(False, "Don't have that server hold its replies to the labels.")
    chat: bool = option(False, "Put a generative classifier's prompt in its chat template.")
    multi_label: bool = option(False, "Each label is decided on its own, and a changed set of labels is a flip.")
    threshold: float | None = option(
        None,
        "The probability above which the second of two labels, or each of a multi-label model's, is given. "
        "Default: 0.5.",
        metavar="P",
    )
    max_tokens: int | None = option(None, "Cut inputs here. Default: the model's own limit.", metavar="N")
    trust_remote_code: bool = option(
        False, "Let a checkpoint run its own code, or a .skops file use any type.", resumable=True
    )
    precision: Literal["fast", "exact"] = option(
        "fast",
        "fast steers the search in reduced precision; flips are confirmed exactly either way.",
        metavar="fast|exact",
    )
    device: str = option("auto", "cpu, cuda, cuda:N or mps.", metavar="NAME", resumable=True)
    threads: int | None = option(None, "Processor threads. Default: one a core.", metavar="N", resumable=True)
    concurrency: int = option(4, "Requests at a time to a model behind an address.", metavar="N", resumable=True)
    timeout: float = option(60.0, "Seconds that such a request may take.", metavar="SECONDS", resumable=True)

    def __post_init__(self) -> None:
        for name in ("threads", "max_tokens", "concurrency"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise OptionError(f"{flag(name)} must be 1 or more.")
        # Options are stored with the run.
        if set(self.model_url or "") & set("@?#"):
            raise OptionError(f"--model-url must hold no user, password or query. Put the key in {KEY_VARIABLE}.")
        if self.timeout <= 0:
            raise OptionError("--timeout must be above 0.")
        if self.threshold is not None and not 0 < self.threshold < 1:
            raise OptionError("--threshold is a probability: give a number between 0 and 1.")
        # Labels that hold commas are given one by one.
        if len(self.labels) == 1:
            object.__setattr__(self, "labels", tuple(label.strip() for label in self.labels[0].split(",")))
        if len(set(self.labels)) < len(self.labels) or not all(label.strip() for label in self.labels):
            raise OptionError("--labels has an empty or repeated label. Write it as negative,positive.")
