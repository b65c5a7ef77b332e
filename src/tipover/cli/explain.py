"""`tipover explain`."""

import json
from typing import Annotated, Any

import typer

from tipover.cli.options import with_options
from tipover.models.options import ModelOptions

_EXPLAINERS = "occlusion, integrated-gradients, attention, attention-rollout, random or py:FILE.py:NAME."


@with_options(Model=ModelOptions)
def explain(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A hub name, folder, file, address or py:FILE.py:NAME.")
    ],
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text, in quotes.")],
    explainer: Annotated[str, typer.Option(metavar="NAME", help=_EXPLAINERS)] = "occlusion",
    pair: Annotated[str | None, typer.Option(metavar="TEXT", help="The second sentence of a pair.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help='Print a list of {"word", "start", "end", "score"}.')] = False,
    **options: Any,
) -> None:
    """Show which words a model leans on: green for its answer, red against."""
    from tipover.features.explain.explain import explain_text
    from tipover.features.explain.terminal import show_attribution

    found = explain_text(model, text, explainer=explainer, pair=pair, **options)
    if as_json:
        scored = zip(found.words, found.scores, strict=True)
        print(json.dumps([{"word": w.text, "start": w.start, "end": w.end, "score": score} for w, score in scored]))
    else:
        show_attribution(found.text, found.label, found.confidence, found.words, found.scores)
