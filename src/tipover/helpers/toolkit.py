"""The helper models of one run, each loaded when it is first needed."""

from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from tipover.core.errors import OptionError
from tipover.core.language import UNDETERMINED, Language
from tipover.helpers.llm.load import load_llm
from tipover.helpers.llm.options import LlmOptions
from tipover.helpers.llm.protocol import Llm
from tipover.helpers.llm.schemas import Json
from tipover.helpers.options import HelperOptions
from tipover.helpers.witness import Witness
from tipover.lang.detect import detect_language
from tipover.lang.registry import HELPERS_LANGUAGE, language_pack
from tipover.runtime import plugins
from tipover.runtime.clock import loading
from tipover.runtime.hub import locate
from tipover.runtime.options import MachineOptions

if TYPE_CHECKING:
    from tipover.helpers.base import HelperModel
    from tipover.helpers.embeddings import Embeddings
    from tipover.helpers.entailment import Entailment
    from tipover.helpers.fluency import Fluency
    from tipover.helpers.masked import MaskedWords
    from tipover.helpers.names import NameFinder

Helper = TypeVar("Helper", bound="HelperModel")


class Toolkit:
    def __init__(
        self,
        options: HelperOptions,
        llm_options: LlmOptions,
        machine: MachineOptions,
        *,
        fast: bool,
        fast_llm: bool,
        llm_is_named: bool,
    ) -> None:
        self.options, self.device, self.threads, self.fast = options, machine.device, machine.threads, fast
        self.llm_options, self.llm_is_named, self._fast_llm = llm_options, llm_is_named, fast_llm
        #: The codes of the languages that the helper models can judge.
        self.languages = tuple(code.lower() for code in options.helper_language) or (HELPERS_LANGUAGE,)
        self._own_packs = {pack.code: pack for pack in map(_own_pack, options.language_pack)}
        #: A sample of the user's rows, as texts and labels.
        self.examples: tuple[tuple[str, str], ...] = ()
        # A mistyped name should end the run now, not after the first pass.
        for field, default in vars(HelperOptions()).items():
            if field.endswith("_model") and getattr(options, field) != default:
                locate(getattr(options, field))

    def language_of(self, text: str) -> str:
        if self.options.language:
            return self.options.language.lower()
        return next((code for code, pack in self._own_packs.items() if pack.recognises(text)), "") or detect_language(
            text
        )

    def pack(self, code: str) -> Language:
        return self._own_packs.get(code) or language_pack(code)

    @cached_property
    def llm(self) -> Llm:
        return load_llm(self.llm_options, device=self.device, fast=self._fast_llm)

    def take_requests(self) -> dict[str, Json]:
        """What the LLM waits for, if it was ever needed."""
        return self.llm.take_requests() if "llm" in vars(self) else {}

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
        self.examples = examples

    def examples_of(self, label: str | None) -> int:
        return sum(own == label for _, own in self.examples)

    @cached_property
    def witness(self) -> Witness:
        return Witness(self.embeddings.embed, self.examples)

    def _load(self, kind: type[Helper], name: str) -> Helper:
        from tipover.runtime.devices import pick_device, set_up_processor

        set_up_processor(self.threads)
        return kind(name, pick_device(self.device), fast=self.fast)


def _own_pack(choice: object) -> Language:
    pack = plugins.resolve(choice)
    if isinstance(pack, type) and issubclass(pack, Language):
        pack = pack()
    if not isinstance(pack, Language) or pack.code == UNDETERMINED:
        raise OptionError(f"{choice!r} is no language pack. Give a subclass of tipover.Language that sets `code`.")
    return pack
