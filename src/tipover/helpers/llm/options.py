"""Options for the LLM."""

from dataclasses import dataclass

from tipover.core.errors import OptionError
from tipover.core.options import option

KEY_VARIABLE = "TIPOVER_LLM_KEY"
NO_CACHE = "off"


@dataclass(frozen=True)
class LlmOptions:
    llm: str = option(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "A hub name or folder, run in-process; or ollama:NAME; or openai:NAME or batch:NAME with --llm-url.",
        metavar="NAME",
    )
    llm_url: str | None = option(
        None,
        f"The LLM server's address, or a batch LLM's folder. A key is read from {KEY_VARIABLE}.",
        metavar="URL",
        resumable=True,
    )
    llm_temperature: float | None = option(
        None, "Sampling temperature. Default: 0 in-process, 1 on a server.", metavar="T"
    )
    llm_timeout: float = option(
        300.0, "How long the LLM server may take for a call.", metavar="SECONDS", resumable=True
    )
    llm_concurrency: int = option(1, "Calls to the LLM server at a time.", metavar="N", resumable=True)
    llm_cache: str | None = option(
        None,
        f"Where the LLM's replies are kept, or '{NO_CACHE}'. Default: ~/.cache/tipover.",
        metavar="DIR",
        resumable=True,
    )

    def __post_init__(self) -> None:
        # Options are stored with the run, so neither message repeats an address that may hold a secret.
        if "://" in self.llm:
            raise OptionError("--llm takes a model's name, such as openai:NAME. Give the address with --llm-url.")
        if self.server == "batch" and (not self.llm_url or "://" in self.llm_url):
            raise OptionError(
                f"--llm {self.llm} needs a folder for its requests and replies. Give it as --llm-url DIR."
            )
        if self.server != "batch" and set(self.llm_url or "") & set("@?#"):
            raise OptionError(f"--llm-url must hold no user, password or query. Put the key in {KEY_VARIABLE}.")
        if self.server is not None and not self.llm.partition(":")[2].strip():
            raise OptionError(f"--llm {self.llm} names no model. Write {self.server}:NAME.")
        if self.server == "openai" and not self.llm_url:
            raise OptionError(f"--llm {self.llm} needs the server's address, such as --llm-url http://HOST:PORT/v1.")
        if self.server is None and self.llm_url:
            raise OptionError("--llm-url needs the name of a model on that server: --llm ollama:NAME or openai:NAME.")
        if self.llm_temperature is not None and self.llm_temperature < 0:
            raise OptionError("--llm-temperature must be 0 or more.")
        if self.llm_timeout <= 0 or self.llm_concurrency < 1:
            raise OptionError("--llm-timeout and --llm-concurrency must be above 0.")

    @property
    def server(self) -> str | None:
        """The kind of server, or None for a model that runs in-process."""
        kind, colon, _ = self.llm.partition(":")
        return kind if colon and kind in ("ollama", "openai", "batch") else None
