"""Every kind of file that tipover writes, and how it is told from any other file.

Only content counts, and the records in the file's own folder, so a file is still known after a checkout on another
machine. Each test must go on knowing what earlier releases wrote. A file of no kind here is never replaced.
"""

import hashlib
import re
from collections.abc import Callable
from itertools import islice

from tipover.writing.contents import Content, Kind

Test = Callable[[Content], bool]

_TABLE_TITLES = (
    "The models|The explainer check|Success before and after the gate|Time|Thresholds by Kneedle|Retained flips"
    "|Paired comparisons|Ratios of mean success"
)
_TABLE_HEADERS = (
    "dataset,model,train_rows,epochs,dev_accuracy,dev_accuracy_low,",
    "dataset,model,explainer,word,variants,asr_pre,",
    "dataset,model,explainer,operator,seeds,variants,verified,asr_pre,",
    "explainer,operator,cells,seconds_per_variant,",
    "score,operator,flips,knee,",
    "score,operator,threshold,retained\n",
    "method,baseline,n,method_mean,baseline_mean,",
)
_EXTRA_COLUMNS = {"text", "label", "source", "row"}
_EXTRA_SOURCES = ("failure", "variant", "counterexample")


def _has(record: object, *keys: str) -> bool:
    return isinstance(record, dict) and all(key in record for key in keys)


def _text(pattern: str) -> Test:
    return lambda content: content.begins(pattern)


def _page(title: str) -> Test:
    return _text(rf"<!doctype html>.*?Content-Security-Policy\" content=\"default-src 'none'.*?<title>{title}</title>")


def _json(*keys: str) -> Test:
    return lambda content: _has(content.document, *keys)


def _json_list(*keys: str) -> Test:
    return lambda content: isinstance(content.document, list) and all(_has(item, *keys) for item in content.document)


def _json_lines(*keys: str) -> Test:
    """Every line counts, or rows that the user added to the file would be lost."""
    return lambda content: content.begins("{") and all(_has(line, *keys) for line in content.json_lines())


def _stamped(name: str) -> Test:
    return lambda content: _has(content.document, "format") and content.document["format"] == name


def _is_failures(content: Content) -> bool:
    """In a run's folder, a copy that was cut off in the middle of its last failure counts too."""
    if not content.begins("{"):
        return False
    keys = ("id", "row", "original", "variant", "variant_prediction", "edits")
    unfit = list(islice((line for line in content.json_lines() if not _has(line, *keys)), 2))
    if unfit != [None] or not content.path.with_name("run.sqlite").is_file():
        return not unfit
    last = content.text().rpartition("\n")[2]
    return last.startswith(('{"id": ', '{"row": ')) and not last.endswith("}")


def _is_suite(content: Content) -> bool:
    return _json_lines("format_version")(content) and any("original" in line for line in content.json_lines())


def _is_survey_verdicts(content: Content) -> bool:
    """A report saves a person's verdicts under the same name, and nothing could make those again."""
    counted = content.path.with_name("answers.json").is_file()
    return counted and _stamped("tipover-verdicts")(content) and "origin" not in content.document


def _is_label_studio_tasks(content: Content) -> bool:
    """An export from Label Studio has the same `data`, and the raters' answers too."""
    return _json_list("data")(content) and all(
        _has(task["data"], "task", "batch") and "annotations" not in task for task in content.document
    )


def _is_extra_rows(content: Content) -> bool:
    if content.head.startswith(b"PAR1"):
        import pyarrow.parquet

        try:
            with pyarrow.parquet.ParquetFile(content.path) as table:
                named = set(table.schema_arrow.names) - {"pair"} == _EXTRA_COLUMNS
                return named and all(row["source"] in _EXTRA_SOURCES for row in table.read(["source"]).to_pylist())
        except pyarrow.ArrowException:
            return False
    if content.begins("text,(pair,)?label,source,row\n"):
        rows = re.sub('"[^"]*"', "", content.text()).strip().split("\n")[1:]
        return all(re.search(rf",({'|'.join(_EXTRA_SOURCES)}),\d+$", row) for row in rows)
    return content.begins("{") and all(
        isinstance(row, dict) and set(row) - {"pair"} == _EXTRA_COLUMNS and row["source"] in _EXTRA_SOURCES
        for row in content.json_lines()
    )


def _is_plot(content: Content) -> bool:
    if not content.head.startswith(b"\x89PNG"):
        return False
    if b"Software\0tipover" in content.head:
        return True
    # The first release did not sign its plots. They are matplotlib's, at 110 dpi, and lie with their figures.
    records = (content.path.with_name("thresholds.csv"), content.path.parent.parent / "study.json")
    drawn = b"Software\0Matplotlib" in content.head and b"pHYs\0\0\x10\xeb" in content.head
    return drawn and any(record.is_file() and kind_of(Content(record)) for record in records)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def _is_holdout(content: Content) -> bool:
    """It looks like anyone's rows, so the record beside it holds its digest."""
    record = content.path.with_name("training.json")
    if not (content.begins("{") and record.is_file() and _has(stored := Content(record).document, "holdout_sha256")):
        return False
    return bool(stored["holdout_sha256"] == digest(content.text()))


STORE = Kind("a run's store", lambda content: content.head.startswith(b"SQLite") and content.head[68:72] == b"tipo")
SUMMARY = Kind("a run's summary", _json("format_version", "seeds", "seeds_failed", "failure_rate", "operators"))
FAILURES = Kind("a run's failures", _is_failures)
SHORTCUTS = Kind("a run's shortcuts", _json_list("cue", "label", "effect", "control", "confirmed"))
STUDY_PAGE = Kind("a study's report", _page("Study of [^<]* · tipover"))
COMPARISON_PAGE = Kind("a comparison's report", _page("Comparison of [^<]* · tipover"))
RUN_PAGE = Kind("a run's report", _page("[^<]* on [^<]* · tipover"))
VERIFIED = Kind("the gate's judgements", _json_lines("original", "variant", "passed", "scores", "reason"))
REQUESTS = Kind("requests to an LLM", _json_lines("custom_id", "method", "url", "body"))

SUITE = Kind("a suite", _is_suite)
BASELINE = Kind("a baseline", _json("format_version", "known_failures"))
JUNIT = Kind("a replay's JUnit file", _text(r'(<\?xml[^>]*>\s*)?<testsuites\b[^>]*\sname="tipover"'))
COMPARISON = Kind("a comparison", _json("format_version", "verdict", "old", "new", "fixed", "introduced"))
SCAN_MARKDOWN = Kind("a scan's Markdown", _text("## tipover scan:"))
REPLAY_MARKDOWN = Kind("a replay's Markdown", _text("## tipover replay:"))
COMPARE_MARKDOWN = Kind("a comparison's Markdown", _text("## tipover compare:"))
MARKDOWNS = (SCAN_MARKDOWN, REPLAY_MARKDOWN, COMPARE_MARKDOWN)

SURVEY_KEY = Kind("a survey's key", _stamped("tipover-survey"))
ANSWERS = Kind("raters' answers", _stamped("tipover-answers"))
VERDICTS = Kind("a survey's verdicts", _is_survey_verdicts)
VOTES = Kind("a survey's votes", _text("id,original,variant,label,operator,gate_accepts,"))
SURVEY_PAGE = Kind("a survey's page", _page("Rate changed texts"))
LABEL_STUDIO_TASKS = Kind("a survey's tasks for Label Studio", _is_label_studio_tasks)
LABEL_STUDIO_FORM = Kind("a survey's form for Label Studio", _text(r'<View>.*?<Text name="task" value="\$task"/>'))
MTURK_ROWS = Kind("a survey's rows for MTurk", _text("task,item_1,label_1,partner_1,"))
MTURK_FORM = Kind("a survey's form for MTurk", _text(r"<script .*?<crowd-form .*?\$\{task\}.*?\$\{item_1\}"))

TRAINING = Kind("a training's record", _json("format_version", "base_model", "data_fingerprint", "dev_losses"))
HOLDOUT = Kind("a training's holdout", _is_holdout)
REPAIR = Kind("a repair's record", _json("format_version", "settings", "extra_rows", "steps"))
EXTRA_ROWS = Kind("a repair's extra rows", _is_extra_rows)

STUDY = Kind("a study's summary", _json("format_version", "cells", "tables", "plots", "thresholds"))
CELLS = Kind("a study's cells", _text("dataset,model,explainer,operator,asr_pre,asr_pre_low,[^\n]*,asr_calibrated,"))
TABLE_CSV = Kind("a study's table in CSV", _text("|".join(_TABLE_HEADERS)))
TABLE_MARKDOWN = Kind("a study's table in Markdown", _text(rf"## ({_TABLE_TITLES})\n\n[^\n]+\n\n(\|[^\n]*\n?)+\Z"))
TABLE_LATEX = Kind(
    "a study's table in LaTeX", _text(rf"\\begin\{{longtable\}}\{{[lr]+\}}\n\\caption\{{({_TABLE_TITLES})\. ")
)
PLOT = Kind("a study's plot", _is_plot)

KINDS = tuple(kind for kind in globals().values() if isinstance(kind, Kind))


def kind_of(content: Content) -> Kind | None:
    return next((kind for kind in KINDS if kind.recognises(content)), None)
