"""Filling a template. Whatever is not `Markup` is escaped, and styles and scripts are inlined."""

import base64
import hashlib
import json
from collections.abc import Iterator
from functools import cache, partial
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tipover.data.source import counted, shorten
from tipover.report.direction import direction, isolated
from tipover.report.figures import percent
from tipover.report.plots import rounded_up

_NOTEBOOK_HEIGHT = 720


def render(package: str, template: str, **values: object) -> Iterator[str]:
    """In pieces, for `write_whole`. A page extends base.html and draws with plots.html.

    Its own templates and assets lie in folders of those names in `package`.
    """
    return _environment(package).get_template(template).generate(values)


def framed(page: str, title: str) -> str:
    """For a notebook: the frame keeps the page's styles and keys apart from the notebook's."""
    frame = '<iframe title="{}" sandbox="allow-scripts allow-downloads" width="100%" height="{}" srcdoc="{}"></iframe>'
    return str(Markup(frame).format(title, _NOTEBOOK_HEIGHT, page))


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "counted": counted,
        "digest": _digest,
        "direction": direction,
        "isolated": isolated,
        "number": "{:,}".format,
        "percent": percent,
        "rounded_up": rounded_up,
        "script_data": _script_data,
        "shorten": shorten,
        "spaced": lambda name: name.replace("_", " "),
    }
    environment.globals["assets"] = partial(_assets, package)
    return environment


def _assets(package: str, names: list[str]) -> Markup:
    """The page's own, or else the shared one of that name."""
    places = ([files(home).joinpath("assets", name) for home in (package, __package__)] for name in names)
    return Markup("\n".join((own if own.is_file() else shared).read_text("utf-8") for own, shared in places))


def _digest(source: str) -> str:
    """Names a style or script in the content security policy, which lets the page run and load nothing else."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _script_data(value: Any) -> Markup:
    """JSON in which nothing can end its element."""
    return Markup(json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c"))
