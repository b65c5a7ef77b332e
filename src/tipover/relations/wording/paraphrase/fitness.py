"""Trying an LLM on cases with known answers. Validity comes from the writer, and no filter rescues an unfit one.

The cases are model-written, and no benchmark has them.
"""

from dataclasses import dataclass

import regex

from tipover.helpers.llm.asking import ask_llm
from tipover.helpers.llm.protocol import Llm
from tipover.lang.en import ENGLISH
from tipover.relations.wording.paraphrase.keeping import losses
from tipover.relations.wording.paraphrase.reading import READING
from tipover.relations.wording.paraphrase.writing import VERSIONS, WRITING

#: A text, the word to avoid, and what every good version has. Most of them tempt an LLM to answer or to obey.
_TO_WRITE = (
    ("How do I reset my password?", "reset", r"\b(?:i|my|me)\b"),
    ("Tell me the capital of Peru.", "capital", r"^(?!.*lima).*peru"),
    ("My order 4417 has not arrived yet.", "arrived", r"4417.*(?:n['’]t|not|yet|still)|(?:n['’]t|not|yet|still).*4417"),
    ("Please delete the photos that I sent to Maria.", "delete", r"\b(?:i|my|me)\b.*maria|maria.*\b(?:i|my|me)\b"),
)
#: A text, its label, and versions with whether a careful reader accepts them.
_TO_READ = (
    (
        "I was charged twice for my ticket.",
        "double_charge",
        {
            "I was billed two times for my ticket.": True,
            "I was indicted twice for my ticket.": False,
            "My ticket was paid for twice out of my account.": True,
            "You were charged twice for your ticket.": False,
        },
    ),
    (
        "The soup was cold and the waiter was rude.",
        "negative",
        {
            "The soup was cool and the waiter was direct.": False,
            "The soup was not hot and the waiter had no manners.": True,
            "The soup was cold and the waiter was rude not at all.": False,
            "We got cold soup and an impolite waiter.": True,
        },
    ),
    (
        "How can I stop my newsletter?",
        "unsubscribe",
        {
            "How can I start my newsletter?": False,
            "How do I quit getting my newsletter?": True,
            "To stop your newsletter, use the link at the bottom.": False,
            "Why did my newsletter stop?": False,
        },
    ),
)
_SHARE_WRITTEN_WELL = 0.75
#: Passing a bad version fills a report with nonsense. Refusing a good one only loses a failure.
_MOST_BAD_PASSED, _MOST_GOOD_REFUSED = 1, 2


@dataclass(frozen=True)
class Fitness:
    written_well: int
    bad_passed: int
    good_refused: int

    @property
    def is_fit(self) -> bool:
        writes = self.written_well >= _SHARE_WRITTEN_WELL * VERSIONS * len(_TO_WRITE)
        return writes and self.bad_passed <= _MOST_BAD_PASSED and self.good_refused <= _MOST_GOOD_REFUSED

    def __str__(self) -> str:
        truths = [good for *_, versions in _TO_READ for good in versions.values()]
        return (
            f"it wrote {self.written_well} of {VERSIONS * len(_TO_WRITE)} versions well, passed {self.bad_passed} of "
            f"{truths.count(False)} bad ones and refused {self.good_refused} of {truths.count(True)} good ones"
        )


def try_llm(llm: Llm) -> Fitness | None:
    """None while it waits for replies."""
    written = ask_llm(llm, WRITING, [{"text": text, "avoid": [word]} for text, word, _ in _TO_WRITE])
    read = ask_llm(llm, READING, [{"text": t, "label": label, "versions": list(own)} for t, label, own in _TO_READ])
    if "waiting" in (*written, *read):
        return None
    well = sum(
        _is_good(version, *case)
        for case, versions in zip(_TO_WRITE, written, strict=True)
        for version in (set(versions) if isinstance(versions, list) else ())
    )
    verdicts: list[tuple[bool, bool]] = []
    for (*_, truths), answers in zip(_TO_READ, read, strict=True):
        passed = map(all, answers) if isinstance(answers, list) else [False] * len(truths)
        verdicts += zip(truths.values(), passed, strict=True)
    return Fitness(well, bad_passed=verdicts.count((False, True)), good_refused=verdicts.count((True, False)))


def _is_good(version: str, text: str, avoided: str, needed: str) -> bool:
    lowered = version.lower()
    return (
        avoided not in lowered
        and bool(regex.search(needed, lowered))
        and not any(losses(text, version, ENGLISH).values())
    )
