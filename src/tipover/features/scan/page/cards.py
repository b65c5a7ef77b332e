"""The failures that a report lists, and its findings."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from tipover.core.records import Attribution, Failure
from tipover.engine.failures import as_failure, terms_of
from tipover.engine.store import Reader
from tipover.engine.verdicts import read_verdicts
from tipover.features.scan.findings import Finding, read_findings
from tipover.features.shortcuts.records import Example
from tipover.report.direction import direction
from tipover.report.pieces import clipped, diff_pieces, is_cut

#: One failure as the page's script and the macro `flip` take it.
Card = dict[str, Any]

#: Findings are made from whole texts, which are held until then.
_MOST_CHARACTERS = 40_000_000
#: Of long texts, which a reader can search and unfold. Beyond that the page would be too large to mail.
_MOST_FOLDED = 5_000_000
_MOST_FINDINGS = 30
_REACH_IN_EXAMPLES = 90
_SHOWN_APART = ("confidence", "variant_confidence", "severity")


@dataclass(slots=True)
class Listing:
    """`cards` include rejected failures, so that a verdict can be taken back. Each finding has an example or None.

    `standing` has all other failures by id, listed or not, if the listing is `whole`. Findings count those.
    """

    whole: bool = True
    cards: list[Card] = field(default_factory=list)
    standing: dict[str, Failure] = field(default_factory=dict)
    findings: list[tuple[Finding, Card | None]] = field(default_factory=list)


def read_listing(store: Reader, most: int) -> Listing:
    verdicts, listing = read_verdicts(store), Listing()
    standing = listing.standing
    characters = folded = 0
    for case, trial in store.reported():
        if (characters := characters + 2 * len(case.seed.text) + len(case.seed.partner or "")) > _MOST_CHARACTERS:
            listing.whole = False
            break
        failure = as_failure(case, trial)
        if len(listing.cards) < most:
            card: Card = _card(failure, case.attribution) | {"verdict": verdicts.get(failure.id)}
            if is_cut(card["pieces"]) or card.get("partner") != failure.partner:
                folded += len(failure.original) + len(failure.partner or "")
                card["whole"] = _whole(failure, case.attribution) if folded <= _MOST_FOLDED else None
            listing.cards.append(card)
        if verdicts.get(failure.id) != "rejected":
            standing.setdefault(failure.id, failure)
    findings_of, shown = defaultdict(list), set[int]()
    for number, finding in enumerate(read_findings(store, standing.values())[:_MOST_FINDINGS]):
        for key in finding.failures:
            findings_of[key].append(number)
        example = None
        if finding.failures:
            # Findings overlap, and each should show a seed of its own.
            own = (standing[key] for key in finding.failures)
            failure = min(own, key=lambda failure: (failure.row in shown, verdicts.get(failure.id) != "confirmed"))
            shown.add(failure.row)
            example = _flip(failure, store.case(failure.row).attribution, _REACH_IN_EXAMPLES)
        elif finding.shortcut and finding.shortcut.examples:
            example = example_card(finding.shortcut.examples[0])
        listing.findings.append((finding, example))
    for card in listing.cards:
        card["findings"] = findings_of[card["id"]]
    return listing


def example_card(example: Example) -> Card:
    return {
        "probe": True,
        "before": [example.prediction, example.confidence],
        "after": [example.variant_prediction, example.variant_confidence],
        "pieces": diff_pieces(example.original, example.edits, None, _REACH_IN_EXAMPLES),
    }


def _card(failure: Failure, attribution: Attribution | None) -> Card:
    about = {name: getattr(failure, name) for name in ("id", "row", "relation", "operator")}
    scores = {name: round(value, 2) for name, value in failure.scores.items() if name not in _SHOWN_APART}
    partner = {} if failure.partner is None else {"partner": clipped(failure.partner)}
    texts = {"dir": failure.original, "partner_dir": failure.partner or ""}
    return (
        about
        | partner
        | {name: "rtl" for name, text in texts.items() if direction(text) == "rtl"}
        | ({"terms": terms} if (terms := terms_of(failure)) else {})
        | ({"trusted": True} if failure.trusted else {})
        | {"scores": scores}
        | _flip(failure, attribution, 240)
    )


def _whole(failure: Failure, attribution: Attribution | None) -> Card:
    return {"pieces": diff_pieces(failure.original, failure.edits, attribution, None), "partner": failure.partner}


def _flip(failure: Failure, attribution: Attribution | None, reach: int) -> Card:
    return {
        "before": [failure.prediction, failure.scores.get("confidence")],
        "after": [failure.variant_prediction, failure.scores.get("variant_confidence")],
        "pieces": diff_pieces(failure.original, failure.edits, attribution, reach),
    }
