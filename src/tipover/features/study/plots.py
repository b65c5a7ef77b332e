"""The paper's figures, as PNG files."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tipover.features.study.calibration import DEFAULTS, Calibration
from tipover.features.study.formats import StudyTable
from tipover.features.study.statistics import Contrast
from tipover.models.extras import import_extra
from tipover.report.console import printable
from tipover.writing.whole import replacing

_PANEL_INCHES = (6.0, 3.2)
_WORD_COLOURS = {"positive": "C0", "negative": "C1", "random": "C7"}
_AXIS_NAMES = {"entailment": "entailment above", "loss_shift": "loss shift at most"}


def plot_explainers(table: StudyTable, path: Path) -> None:
    _plot_rates(table, path, ticks="explainer", bars="word", colours=_WORD_COLOURS)


def plot_success(table: StudyTable, path: Path) -> None:
    _plot_rates(table, path, ticks="operator", bars="explainer", colours={"random": "C7"})


def plot_thresholds(calibration: Calibration, path: Path) -> None:
    operators = list(dict.fromkeys(curve.operator for curve in calibration.curves))
    with _figure(path, 1, len(DEFAULTS)) as panels:
        for axes, (score, default) in zip(panels, DEFAULTS.items(), strict=True):
            for curve in (curve for curve in calibration.curves if curve.score == score):
                colour = f"C{operators.index(curve.operator)}"
                axes.plot(curve.thresholds, curve.retained, color=colour, label=printable(curve.operator))
                if curve.knee is not None:
                    height = curve.retained[curve.thresholds.index(curve.knee)]
                    axes.plot(curve.knee, height, "o", color=colour, markerfacecolor="white")
            axes.axvline(default, color="black", linestyle=":", label="the paper's threshold")
            axes.set(xlabel=_AXIS_NAMES[score], ylabel="flips retained", title="Circles mark knees")
        panels[-1].legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))


def plot_comparisons(comparisons: Sequence[Contrast], path: Path) -> None:
    with _figure(path, 1, 1, inches=(11, 1.2 + 0.3 * len(comparisons))) as [axes]:
        for place, comparison in enumerate(comparisons):
            axes.plot(comparison.difference, place, "o", color="C0")
            if comparison.ci:
                axes.hlines(place, *comparison.ci, color="C0")
        axes.set_yticks(range(len(comparisons)), [printable(f"{c.method} against {c.baseline}") for c in comparisons])
        axes.axvline(0, color="black", linestyle=":")
        axes.invert_yaxis()
        axes.set_xlabel("difference after the gate, in points (95% interval)")


def _plot_rates(table: StudyTable, path: Path, *, ticks: str, bars: str, colours: dict[str, str]) -> None:
    """A row of two panels, before and after the gate, for each data set and model."""
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    blocks: dict[str, dict[Any, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        blocks[printable(f"{row['model']} on {row['dataset']}")][row[ticks]].append(row)
    kinds = list(dict.fromkeys(str(row[bars]) for row in rows))
    colours = {kind: f"C{place}" for place, kind in enumerate(kinds)} | colours
    with _figure(path, len(blocks), 2) as panels:
        free = iter(panels)
        for title, groups in blocks.items():
            for rate, when in (("asr_pre", "before"), ("asr_post", "after")):
                axes, width = next(free), 0.8 / len(kinds)
                for place, group in enumerate(groups.values()):
                    for offset, row in enumerate(group):
                        x = place + width * (offset - (len(group) - 1) / 2)
                        _bar(axes, x, width, row, rate, colours[str(row[bars])], printable(str(row[bars])))
                axes.set_xticks(range(len(groups)), map(printable, groups), fontsize="small")
                axes.set(title=f"{title}, {when} the gate", ylabel="% of variants", ylim=(0, None))
                axes.set_xlim(-0.5, len(groups) - 0.5)
            if legend := dict(zip(*reversed(axes.get_legend_handles_labels()), strict=True)):
                axes.legend(legend.values(), legend, title=bars, loc="upper left", bbox_to_anchor=(1, 1))


def _bar(axes: Any, x: float, width: float, row: dict[str, Any], rate: str, colour: str, label: str) -> None:
    if row[rate] is None:
        axes.text(x, 0, "n/a", rotation=90, ha="center", va="bottom", fontsize="x-small")
    else:
        axes.bar(x, row[rate], width, color=colour, label=label)
        axes.vlines(x, row[f"{rate}_low"], row[f"{rate}_high"], color="black", linewidth=0.8)


@contextmanager
def _figure(path: Path, rows: int, columns: int, inches: tuple[float, float] = _PANEL_INCHES) -> Iterator[list[Any]]:
    """No window and no global state. Names are never read as formulas, and a missing glyph is no cause for alarm."""
    matplotlib = import_extra("matplotlib", "study", "Plotting")
    from matplotlib.figure import Figure

    with (
        matplotlib.rc_context({"text.parse_math": False, "text.usetex": False}),
        warnings.catch_warnings(action="ignore"),
    ):
        figure = Figure(figsize=(inches[0] * columns, inches[1] * rows), layout="constrained")
        yield list(figure.subplots(rows, columns, squeeze=False).flat)
        with replacing(path) as file:
            figure.savefig(file, format="png", dpi=110, metadata={"Software": "tipover"})
