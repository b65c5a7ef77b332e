"""The table and the plot of speed.py. Times are in plain queries, each tool's by the pace measured beside it."""

from pathlib import Path

import audit
from outcomes import Pair
from tables import NAMES, table


def cost(result: dict) -> float:
    """Plain queries a seed."""
    return result["seconds"] / result["pace"] / result["seeds"]


def curve(result: dict) -> list[tuple[float, float]]:
    """Plain queries a seed so far, and the share of seeds that have a valid failure by then. Unjudged is invalid."""
    verdicts, believed, points = audit.read_verdicts(), set(), [(0.0, 0.0)]
    for seconds, pairs in [*result["timeline"], (result["seconds"], [])]:
        believed |= {text for text, variant in pairs if verdicts.get(Pair(text, variant, "").id, [False])[0]}
        points.append((seconds / result["pace"] / result["seeds"], len(believed) / result["seeds"]))
    return points


def render(found: dict) -> str:
    queries, default, peer, long = (found[name] for name in ("queries", "default", "deepwordbug", "long"))
    peer_yield = curve(peer)[-1][1]
    reached = next(
        (spent for spent, share in curve(found["hurried"]) + curve(default) if share >= peer_yield), float("inf")
    )
    searching = cost(default) * (1 - default["steps"]["(shortcuts)"] / default["seconds"])
    rows = [
        ("A plain query", f"{1000 * queries['plain_seconds']:.0f} ms"),
        (f"A screening query ({queries['arithmetic']})", f"{queries['ratio']:.1f} times as fast"),
        (f"Its share of the peak, {queries['peak'] / 1e9:.0f} GOP/s", f"{queries['share_of_peak']:.0%}"),
        ("An exact query", f"{queries['exact_ratio']:.1f} times as fast"),
        ("DeepWordBug's share of seeds with a valid failure", f"in {reached / cost(peer):.1%} of its time"),
        ("An LLM variant, against plain `generate`", f"{found['llm']['ratio']} times as fast"),
        ("A GitHub issue of 512 tokens", f"{cost(long) / searching:.1f} SST-2 sentences"),
        ("Two threads", f"{found['threads']['1'] / found['threads']['2']:.2f} times one"),
        ("Peak memory, with the yardstick's model", f"{default['peak_bytes'] / 1e9:.1f} GB"),
        ("The first failure", f"{found['waiting']['seconds']:.0f} s"),
    ]
    tools = [
        (name, found[tool]["seeds"], f"{curve(found[tool])[-1][1]:.0%}", f"{cost(found[tool]):.1f}")
        for tool, name in NAMES.items()
    ]
    titles = ("Tool", "Seeds", "Seeds with a valid failure", "Plain queries a seed")
    return "\n\n".join((table(titles, tools), table(("What", "Measured"), rows)))


def plot(found: dict, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 3.8), layout="constrained")
    axes = figure.subplots()
    for tool, name in NAMES.items():
        spent, shares = zip(*curve(found[tool]), strict=True)
        axes.step(spent, [100 * share for share in shares], where="post", label=name.strip("`"))
    axes.set(xlabel="CPU time, in plain queries a seed", ylabel="Seeds with a valid failure (%)")
    axes.set(xlim=(0, None), ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)
