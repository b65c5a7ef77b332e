"""The helper models of one run, each loaded when it is first needed."""

from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from tipover.helpers.options import HelperOptions
from tipover.helpers.witness import Witness
from tipover.lang.detect import detect_language
from tipover.runtime.clock import loading
from tipover.runtime.hub import locate

if TYPE_CHECKING:
    from tipover.helpers.base import HelperModel
    from tipover.helpers.embeddings import Embeddings
    from tipover.helpers.entailment import Entailment
    from tipover.helpers.fluency import Fluency
    from tipover.helpers.masked import MaskedWords
    from tipover.helpers.names import NameFinder

Helper = TypeVar("Helper", bound="HelperModel")


class Toolkit:
    def __init__(self, options: HelperOptions, *, device: str = "auto", threads: int | None = None, fast: bool) -> None:
        self.options, self.device, self.threads, self.fast = options, device, threads, fast
        self.languages = tuple(code.lower() for code in options.helper_language) or ("en",)
        self._examples: tuple[tuple[str, str], ...] = ()
        # A mistyped name should end the run now, not after the first pass.
        for field, default in vars(HelperOptions()).items():
            if field.endswith("_model") and getattr(options, field) != default:
                locate(getattr(options, field))

    def language_of(self, text: str) -> str:
        return self.options.language.lower() if self.options.language else detect_language(text)

    @cached_property
    def entailment(self) -> "Entailment":
        with loading():
            from tipover.helpers.entailment import Entailment

            return self._load(Entailment, self.options.nli_model)

    @cached_property
    def fluency(self) -> "Fluency":
        with loading():
            from tipover.helpers.fluency import Fluency

            return self._load(Fluency, self.options.fluency_model)

    @cached_property
    def masked(self) -> "MaskedWords":
        with loading():
            from tipover.helpers.masked import MaskedWords

            return self._load(MaskedWords, self.options.mask_model)

    @cached_property
    def names(self) -> "NameFinder":
        with loading():
            from tipover.helpers.names import NameFinder

            return self._load(NameFinder, self.options.ner_model)

    @cached_property
    def embeddings(self) -> "Embeddings":
        with loading():
            from tipover.helpers.embeddings import Embeddings

            return self._load(Embeddings, self.options.embedding_model)

    def teach_witness(self, examples: tuple[tuple[str, str], ...]) -> None:
        self._examples = examples

    def examples_of(self, label: str | None) -> int:
        return sum(own == label for _, own in self._examples)

    @cached_property
    def witness(self) -> Witness:
        return Witness(self.embeddings.embed, self._examples)

    def _load(self, kind: type[Helper], name: str) -> Helper:
        from tipover.runtime.devices import pick_device, set_up_processor

        set_up_processor(self.threads)
        return kind(name, pick_device(self.device), fast=self.fast)
