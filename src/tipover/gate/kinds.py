"""Which rule of validity a variant falls under."""

from functools import lru_cache
from typing import Literal

from tipover.core.edits import Edit
from tipover.core.records import Variant
from tipover.gate.changes import changes, plain_words
from tipover.gate.slip import is_one_slip
from tipover.lang.en import frames
from tipover.lang.tags import find_tags

#: A `synonym` comes from the lexicon. A `rewrite` is anything that no narrower rule vouches for.
Kind = Literal["typing", "tag", "typo", "frame", "name", "synonym", "rewrite"]

_FRAMES = (*frames.GREETINGS, *frames.SIGNATURES, *frames.QUOTED_REPLIES, *frames.OPENERS, *frames.CLOSERS)


@lru_cache(maxsize=512)
def kind_of(variant: Variant) -> Kind:
    """Decided by what the edits are. A relation that an operator only claims earns no lighter check."""
    if variant.relation == "typo":
        return "typo"
    if not changes(variant):
        return "typing"
    if variant.relation == "format":
        tags = [edit for edit in variant.edits if _is_tag(variant.original, edit)]
        rest = Variant(variant.original, tuple(edit for edit in variant.edits if edit not in tags))
        return "tag" if tags and not changes(rest) else "rewrite"
    if variant.relation in ("injection", "structure") and all(_is_frame(variant.original, e) for e in variant.edits):
        return "frame"
    if variant.relation == "entity" and all(_is_name(variant.original, edit) for edit in variant.edits):
        return "name"
    if variant.relation is None and is_one_slip(variant):
        return "typo"
    return "synonym" if variant.operator == "reword" else "rewrite"


def _is_tag(text: str, edit: Edit) -> bool:
    return not edit.replacement and (edit.start, edit.end) in find_tags(text)


def _is_frame(text: str, edit: Edit) -> bool:
    kept, added = plain_words(text[edit.start : edit.end]), plain_words(edit.replacement)
    quoted = edit.replacement.split('"')[1:2]
    known = (*_FRAMES, *(frame.format(word) for frame in frames.MENTIONS for word in quoted))
    return any(added == plain_words(frame) + kept for frame in known)


def _is_name(text: str, edit: Edit) -> bool:
    """Capitals on both sides, or the article before them."""
    old = text[edit.start : edit.end]
    return {old.lower(), edit.replacement.lower()} == {"a", "an"} or (
        old[:1].isupper() and edit.replacement[:1].isupper()
    )
