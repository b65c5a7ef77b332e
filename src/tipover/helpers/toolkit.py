"""The helper models of one run, each loaded when it is first needed."""

import copy
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from tipover.core.errors import OptionError
from tipover.core.language import UNDETERMINED, Language
from tipover.data.languages import language_code
from tipover.helpers import multilingual
from tipover.helpers.llm.load import load_llm
from tipover.helpers.llm.options import LlmOptions
from tipover.helpers.llm.protocol import Llm
from tipover.helpers.llm.schemas import Json
from tipover.helpers.options import HelperOptions
from tipover.helpers.sharing import shared
from tipover.helpers.witness import Witness
from tipover.lang.corpus import Corpus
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
        corpus: Corpus,
    ) -> None:
        self.options, self.device, self.threads, self.fast = options, machine.device, machine.threads, fast
        self.llm_options, self.llm_is_named, self._fast_llm = llm_options, llm_is_named, fast_llm
        self._own_packs = {pack.code: pack for pack in map(_own_pack, options.language_pack)}
        #: A sample of the user's rows, as texts and labels.
        self.examples: tuple[tuple[str, str], ...] = ()
        self._corpus, self._packs = corpus, dict[str, Language]()
        self._language = options.language and self._code(options.language)
        #: The languages of the models that the options name.
        self._named_languages = tuple(map(self._code, options.helper_language)) or (HELPERS_LANGUAGE,)
        self._multilingual = MultilingualJudges(self)
        # A mistyped name should end the run now, not after the first pass.
        for field, default in vars(HelperOptions()).items():
            if field.endswith("_model") and getattr(options, field) != default:
                locate(getattr(options, field))

    def language_of(self, text: str, given: str = UNDETERMINED) -> str:
        """`given` is what the data says."""
        if self._language or given != UNDETERMINED:
            return self._language or given
        own = (code for code, pack in self._own_packs.items() if pack.recognises(text))
        return next(own, "") or self._corpus.language_of(text)

    def prepare_to_detect(self) -> None:
        if not self._language:
            self._corpus.prepare_to_detect()

    def pack(self, code: str) -> Language:
        """English has a dictionary. The others learn the words of the data."""
        if code not in self._packs:
            self._packs[code] = self._own_packs.get(code) or language_pack(code)
            if code != HELPERS_LANGUAGE:
                self._packs[code] = copy.copy(self._packs[code])
                self._packs[code].vocabulary = self._corpus.vocabulary
        return self._packs[code]

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Those that the helper models can judge. A few strays in an English file are not worth a download."""
        others = sorted(multilingual.LANGUAGES) if self.is_multilingual else ()
        return tuple(dict.fromkeys([*self._named_languages, *others]))

    @cached_property
    def is_multilingual(self) -> bool:
        return self._language != HELPERS_LANGUAGE if self._language else not self._corpus.is_english

    def judges(self, code: str) -> "Judges":
        return self if code in self._named_languages or code not in self.languages else self._multilingual

    def _code(self, name: str) -> str:
        return name if name in self._own_packs else language_code(name) or name.lower()

    @cached_property
    def llm(self) -> Llm:
        return shared(load_llm, self.llm_options, device=self.device, fast=self._fast_llm)

    def take_requests(self) -> dict[str, Json]:
        """What the LLM waits for, if it was ever needed."""
        return self.llm.take_requests() if "llm" in vars(self) else {}

    @cached_property
    def entailment(self) -> "Entailment":
        with loading():
            from tipover.helpers.entailment import Entailment

            return self.load(Entailment, self.options.nli_model)

    @cached_property
    def fluency(self) -> "Fluency":
        with loading():
            from tipover.helpers.fluency import Fluency

            return self.load(Fluency, self.options.fluency_model)

    @cached_property
    def masked(self) -> "MaskedWords":
        with loading():
            from tipover.helpers.masked import MaskedWords

            return self.load(MaskedWords, self.options.mask_model)

    @cached_property
    def names(self) -> "NameFinder":
        with loading():
            from tipover.helpers.names import NameFinder

            return self.load(NameFinder, self.options.ner_model)

    @cached_property
    def embeddings(self) -> "Embeddings":
        with loading():
            from tipover.helpers.embeddings import Embeddings

            return self.load(Embeddings, self.options.embedding_model)

    def teach_witness(self, examples: tuple[tuple[str, str], ...]) -> None:
        self.examples = examples

    def examples_of(self, label: str | None) -> int:
        return sum(own == label for _, own in self.examples)

    @property
    def encoder(self) -> "Embeddings":
        """The one that reads all of the data. One that the user names is taken to."""
        named = self.options.helper_language or self.options.embedding_model != HelperOptions.embedding_model
        return self._multilingual.embeddings if self.is_multilingual and not named else self.embeddings

    @cached_property
    def witness(self) -> Witness:
        return Witness(self.encoder.embed, self.examples)

    def load(self, kind: type[Helper], name: str) -> Helper:
        from tipover.runtime.devices import pick_device, set_up_processor

        set_up_processor(self.threads)
        return shared(kind, name, pick_device(self.device), fast=self.fast)


class MultilingualJudges:
    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit

    @cached_property
    def entailment(self) -> "Entailment":
        with loading():
            from tipover.helpers.entailment import Entailment

            return self._toolkit.load(Entailment, multilingual.NLI_MODEL)

    @cached_property
    def fluency(self) -> "Fluency":
        with loading():
            from tipover.helpers.fluency import MaskedFluency

            return self._toolkit.load(MaskedFluency, multilingual.FLUENCY_MODEL)

    @cached_property
    def embeddings(self) -> "Embeddings":
        with loading():
            from tipover.helpers.embeddings import Embeddings

            return self._toolkit.load(Embeddings, multilingual.EMBEDDING_MODEL)


#: The models that judge the meaning and the fluency of one language.
Judges = Toolkit | MultilingualJudges


def _own_pack(choice: object) -> Language:
    pack = plugins.resolve(choice)
    if isinstance(pack, type) and issubclass(pack, Language):
        pack = pack()
    if not isinstance(pack, Language) or pack.code == UNDETERMINED:
        raise OptionError(f"{choice!r} is no language pack. Give a subclass of tipover.Language that sets `code`.")
    return pack
