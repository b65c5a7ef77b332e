"""Telling an LLM that slips now and then from one that is broken."""

from tipover.core.errors import ModelError
from tipover.core.events import log

#: After this many in a row the LLM is taken to be broken, and the run stops instead of recording them.
MOST_USELESS_CALLS = 12
_MOST_WARNINGS = 3


class Watch:
    """Whoever reads the LLM's completions tells it of each. A `patient` one only warns."""

    def __init__(self, name: str, *, patient: bool = False) -> None:
        self._name, self._patient = name, patient
        self._useless_calls = 0
        self._causes: set[str] = set()

    def useful(self) -> None:
        self._useless_calls = 0

    def useless(self, cause: str) -> None:
        self._useless_calls += 1
        if self._useless_calls >= MOST_USELESS_CALLS and not self._patient:
            raise ModelError(
                f"{self._name} gave no usable reply in {MOST_USELESS_CALLS} calls in a row. {cause} "
                "Mend the server and run the command again, or choose another --llm."
            )
        self.warn(cause)

    def warn(self, cause: str) -> None:
        if cause not in self._causes and len(self._causes) < _MOST_WARNINGS:
            self._causes.add(cause)
            log.warning("A reply from %s could not be used. %s", self._name, cause)
