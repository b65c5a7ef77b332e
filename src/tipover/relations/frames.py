"""The rule for set phrases that are added to a text: greetings, signatures and asides."""

from tipover.core.edits import Edit
from tipover.core.records import Variant
from tipover.core.rules import Rule
from tipover.gate import stages
from tipover.gate.changes import plain_words
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import frames

_FRAMES = (*frames.GREETINGS, *frames.SIGNATURES, *frames.QUOTED_REPLIES, *frames.OPENERS, *frames.CLOSERS)


def frame_rule(toolkit: Toolkit) -> Rule:
    checks = (stages.witness_of_messages(toolkit), stages.PLACEHOLDERS)
    return Rule("frame", lambda variant: all(_is_frame(variant, edit) for edit in variant.edits), checks, trust=0.8)


def _is_frame(variant: Variant, edit: Edit) -> bool:
    kept, added = (
        plain_words(text, variant.language) for text in (variant.original[edit.start : edit.end], edit.replacement)
    )
    quoted = edit.replacement.split('"')[1:2]
    known = (*_FRAMES, *(frame.format(word) for frame in frames.MENTIONS for word in quoted))
    return any(added == plain_words(frame, variant.language) + kept for frame in known)
