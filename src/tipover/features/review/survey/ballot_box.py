"""Every answer that a survey has been given, and whose it is."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from pydantic import BaseModel, Field

from tipover.core.events import log
from tipover.features.review.survey.ballots import AnswerFile, Ballot
from tipover.report.saved_files import Origin, in_saved_order


class Sheet(BaseModel):
    """One person's draft in one browser. They typed `name`, and vote as `rater`, which no other sheet does."""

    name: str
    rater: str
    origin: Origin


class BallotBox(AnswerFile):
    """A rater has one ballot on an item. `decided` are the failures that the survey has ever had a verdict on."""

    sheets: list[Sheet] = Field(default_factory=list)
    decided: list[str] = Field(default_factory=list)

    def take(self, files: Sequence[tuple[Path, AnswerFile]]) -> Counter[str]:
        """Says what each file replaces, and returns how many ballots of each rater were replaced in all."""
        total: Counter[str] = Counter()
        sources: dict[tuple[str, str], Path] = {}
        for path, file in in_saved_order(files):
            fresh = self._signed(path, file.ballots, file.origin) if file.origin else file.ballots
            held = {(ballot.rater, ballot.item): ballot for ballot in self.ballots}
            replaced: Counter[str] = Counter()
            for key, ballot in {(ballot.rater, ballot.item): ballot for ballot in fresh}.items():
                # With no origin, two files that agree may still be two people's.
                in_two_files = sources.setdefault(key, path) != path and not file.origin
                if key in held and (held[key] != ballot or in_two_files):
                    replaced[ballot.rater] += 1
                held[key] = ballot
            self.ballots = [ballot for ballot in held.values() if ballot.answers]
            for rater, items in replaced.items():
                remedy = "" if file.origin else " If these are two people, change one's name and import both again."
                log.warning("%s replaces earlier answers by %r. Items replaced: %d.%s", path, rater, items, remedy)
            total += replaced
        return total

    def _signed(self, path: Path, ballots: list[Ballot], origin: Origin) -> list[Ballot]:
        """Under the name that their sheet votes by. A corrected name takes the sheet's earlier ballots along."""
        own = [sheet for sheet in self.sheets if set(sheet.origin.drafts) & set(origin.drafts)]
        if newer := [sheet for sheet in own if sheet.origin.saved > origin.saved]:
            log.warning("%s is left out: a later save by %r is already imported.", path, newer[0].rater)
            return []
        others, name = [sheet for sheet in self.sheets if sheet not in own], ballots[0].rater
        rater = next((sheet.rater for sheet in own if sheet.name == name), None) or _unused(name, others)
        if rater != name and not own:
            log.warning("%s is by a second %r, in another browser, who counts as %r.", path, name, rater)
        for former in {sheet.rater for sheet in own} - {rater}:
            log.warning("%s: %r is now called %r.", path, former, rater)
            self.ballots = [_by(rater, ballot) if ballot.rater == former else ballot for ballot in self.ballots]
        self.sheets = [*others, Sheet(name=name, rater=rater, origin=origin)]
        return [_by(rater, ballot) for ballot in ballots]


def _unused(name: str, sheets: list[Sheet]) -> str:
    taken = {sheet.rater for sheet in sheets}
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(name for name in names if name not in taken)


def _by(rater: str, ballot: Ballot) -> Ballot:
    return ballot.model_copy(update={"rater": rater})
