"""What a reader must know before taking few failures for a robust model."""

from collections import Counter
from typing import Any

from tipover.core.protocols import UNFIT_LLM
from tipover.engine.results import DID_NOT_REPEAT, UNDECIDED
from tipover.features.scan.census import Census
from tipover.features.scan.evidence import is_constant
from tipover.lang.registry import HELPERS_LANGUAGE
from tipover.relations.presets import stored_preset

NOT_THOROUGH = (
    "This run is one side of a comparison without --thorough. A seed's search ended when it broke, so each relation "
    "breaks more seeds than are counted here."
)

_REASONS_SHOWN = 3


def caveats(summary: dict[str, Any]) -> list[str]:
    """What stands beside the failure rate, wherever that is shown."""
    return [*_gaps(summary), *_refusals(summary["refusals"])]


def notices(summary: dict[str, Any], census: Census, about: dict[str, Any]) -> list[str]:
    rows, judged = census.rows.values(), about.get("judged_languages", [HELPERS_LANGUAGE])
    foreign = Counter(row.language for row in rows if row.stop and row.language not in judged)
    plain = Counter(row.language for row in rows if row.stop and row.language not in (HELPERS_LANGUAGE, *foreign))
    unguarded = stored_preset(about).judges_any_language
    handling = "whose failures may not be real" if unguarded else "given language-neutral edits only"
    erred = sum(row.standing in ("model_error", "search_error") or row.stop == "error" for row in rows)
    others = {
        f"Seeds with no label, tested against the model's own answer: {summary['unlabelled']}.": summary["unlabelled"],
        f"Seeds longer than the model reads, edited only in the part it reads: {summary['cut']}.": summary["cut"],
        f"Seeds in a language that the helper models can't judge ({', '.join(sorted(foreign))}), "
        f"{handling}: {foreign.total()}. See --helper-language.": foreign,
        f"Seeds in other languages than English ({', '.join(sorted(plain))}): {plain.total()}. Their words were not "
        "reworded, so their rates are lower for that. Name an --llm to reword them.": (
            plain and "llm" not in about["models"]
        ),
        f"Rows that met an error: {erred}. The same command tries them again.": erred,
        "Too few rows were misclassified, so triggers come from the words that carry other classes.": (
            summary["triggers"]["source"] == "other_classes"
        ),
        "The model gave every row and every variant the same answer. It may be constant, not robust.": (
            summary["seeds"] > 1 and is_constant(census)
        ),
    }
    untested = ["Nothing was tested, so this run says nothing about how robust the model is."] * (not summary["seeds"])
    return [*untested, *_gaps(summary), *(notice for notice, holds in others.items() if holds)]


def _gaps(summary: dict[str, Any]) -> list[str]:
    skipped, crashes = summary["skipped"], summary["no_answer"]["seeds_failed"]
    thin, unanswered = skipped.get("hardly_tested", 0), skipped.get("model_error", 0)
    unfit = [name for name, own in summary["operators"].items() if UNFIT_LLM in own["problems"]]
    sources, targets = (", ".join(summary["direction"][side]) for side in ("sources", "targets"))
    gaps = {
        f"Only rows of these labels were searched: {sources}.": sources,
        f"Only flips into these labels count: {targets}.": targets,
        NOT_THOROUGH: not (summary["settings"] or {}).get("thorough", True),
        _cut_short(summary): not summary["complete"],
        "--max-queries held the search back, so more seeds may break than it found.": summary["cap"]["rationed"],
        f"Rows that were hardly tested, and so are no seeds and not in the rate: {thin}.": thin,
        f"Seeds with an edit on which the model crashed or gave no answer: {crashes}. They count as broken.": crashes,
        f"Rows to which the model gave no answer even unedited: {unanswered}. They count as wrong.": unanswered,
        f"Not tested, since the LLM failed on cases with known answers: {', '.join(unfit)}.": unfit,
        f"Failures of trusted operators, which the gate did not verify: {summary['trusted']}.": summary["trusted"],
    }
    return [*(gap for gap, holds in gaps.items() if holds), *_noise(summary)]


def _cut_short(summary: dict[str, Any]) -> str:
    ran = ", ".join(f"{name} ({own['seeds']} seeds)" for name, own in summary["operators"].items() if own["seeds"])
    rests = f" Its rate rests on {ran}." if ran else ""
    missing = f" Not run: {', '.join(summary['not_run'])}." if summary["not_run"] else ""
    going_on = "Raise --max-queries" if summary["cap"]["reached"] else "Run the same command again"
    return f"The scan was cut short.{rests}{missing} {going_on} to go on."


def _noise(summary: dict[str, Any]) -> list[str]:
    found = summary["steadiness"]
    if not found or found["steady"]:
        return []
    problems = [own["problems"] for own in summary["operators"].values()]
    dropped = sum(own.get(problem, 0) for own in problems for problem in (DID_NOT_REPEAT, UNDECIDED))
    if found["changed"]:
        how = f"{found['changed']} of {found['repeats']} repeats changed its answer ({found['noise']['rate']:.1%})"
    elif found["drift"]:
        how = (
            f"a text's margin moves by up to {found['drift']:g} with the batch or the try, "
            f"and {found['changed_in_batch']} of {found['texts']} texts get another answer alone"
        )
    else:
        how = "some variants got another answer when they were asked again"
    return [f"The model is unsteady: {how}. Flips that did not stand out from that noise, and don't count: {dropped}."]


def _refusals(refusals: dict[str, int]) -> list[str]:
    total, shown = sum(refusals.values()), list(refusals.items())[:_REASONS_SHOWN]
    reasons = [f"{reason} ({count})" for reason, count in shown]
    if rest := total - sum(count for _, count in shown):
        reasons.append(f"other reasons ({rest})")
    return [f"The gate refused {total} flip{'s' * (total != 1)}: {'; '.join(reasons)}."] if total else []
