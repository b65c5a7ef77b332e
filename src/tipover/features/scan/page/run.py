"""A run's report.html."""

from collections.abc import Iterator
from typing import Any

from tipover.core.hashing import stable_hash
from tipover.engine.store import Store
from tipover.features.scan.everyday import everyday_rates, everyday_section
from tipover.features.scan.notices import caveats
from tipover.features.scan.page.cards import read_listing
from tipover.features.scan.page.cues import read_cues
from tipover.features.scan.page.plots import run_plots
from tipover.features.scan.sections import sections_of
from tipover.report.page import render
from tipover.report.saved_files import VerdictFile

MOST_FAILURES = 10_000

_WHY_SKIPPED = {
    "misclassified": "the model gets wrong unedited",
    "other_label": "left out by --from-label or --to-label",
    "unpaired": "the other model of the comparison gets wrong",
    "not_reached": "the scan did not reach",
    "empty": "with no text",
    "no_words": "with no words",
    "duplicate": "with another row’s text",
    "too_long": "too long to read",
    "bad_encoding": "with damaged characters",
    "model_error": "the model gave no answer for",
    "hardly_tested": "with next to no variant that counts",
    "unsteady": "where a flip can’t be told from the model’s noise",
    "search_error": "where the search met an error",
}


def run_page(store: Store, summary: dict[str, Any], most: int = MOST_FAILURES) -> Iterator[str]:
    """Lists the `most` convincing failures, so its size is bounded whatever the run's."""
    listing = read_listing(store, most)
    return render(
        __package__,
        "run.html",
        summary=summary,
        listing=listing,
        caveats=caveats(summary),
        everyday=everyday_rates(summary),
        unlisted=summary["failures"] + summary["review"]["rejected"] - len(listing.cards),
        untested=[(count, _why_skipped(reason)) for reason, count in summary["skipped"].items()],
        shortcuts=read_cues(store, listing),
        sections=[*filter(None, [everyday_section(summary)]), *sections_of(summary)],
        plots=run_plots(store, summary),
        settings={name: value for name, value in (summary["settings"] or {}).items() if not _shown_elsewhere(name)},
        data={"run": stable_hash(store.get("identity")), "stamp": VerdictFile.stamp(), "failures": listing.cards},
    )


def _why_skipped(reason: str) -> str:
    return _WHY_SKIPPED.get(reason, f"skipped as “{reason.replace('_', ' ')}”")


def _shown_elsewhere(setting: str) -> bool:
    return setting.endswith("_model") or setting in ("llm", "operator", "operators")
