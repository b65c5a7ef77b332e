"""Exports of annotation tools and trackers, whose labels do not lie in one plain column."""

from tipover.data.exports import doccano, jira, label_studio, prodigy
from tipover.data.source import Source


def read_export(source: Source) -> Source:
    """The source as its tool means it, or as it is if no reader knows it."""
    for tool in (label_studio, prodigy, doccano, jira):
        if export := tool.read(source):
            export.kind = f"{tool.NAME} export, {source.kind}"
            return export  # type: ignore[no-any-return]
    return source
