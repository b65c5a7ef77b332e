"""From --llm to an Llm."""

from tipover.helpers.llm.cache import ReplyCache, cache_folder
from tipover.helpers.llm.options import LlmOptions
from tipover.helpers.llm.protocol import Llm

PAPER_TEMPERATURE = 1.0


def load_llm(options: LlmOptions, *, device: str, fast: bool) -> Llm:
    """Called before the run starts, so that a wrong name costs nothing."""
    if options.server == "batch":
        from tipover.helpers.llm.batch import BatchFolder, BatchLlm

        return BatchLlm(
            options.llm.partition(":")[2].strip(), BatchFolder(str(options.llm_url)), options.llm_temperature
        )
    cache = ReplyCache(cache_folder(options.llm_cache))
    if options.server is None:
        from tipover.helpers.llm.local import LocalLlm

        temperature = options.llm_temperature or 0.0
        return LocalLlm(options.llm, device=device, fast=fast, temperature=temperature, cache=cache)

    from tipover.helpers.llm.server import ServerLlm

    temperature = PAPER_TEMPERATURE if options.llm_temperature is None else options.llm_temperature
    return ServerLlm(options, temperature, cache)
