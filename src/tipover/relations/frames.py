"""Set phrases that are added to a text, such as greetings, sign-offs and asides: where they fit, and their rule."""

from tipover.core.edits import Edit
from tipover.core.protocols import Target
from tipover.core.records import Variant
from tipover.core.rules import Rule
from tipover.gate import stages
from tipover.gate.changes import plain_words
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import english, frames
from tipover.lang.en.clauses import Clause, clauses
from tipover.relations import genre

_FRAMES = (
    *frames.GREETINGS,
    *frames.SIGNATURES,
    *frames.SHORT_GREETINGS,
    *frames.SHORT_THANKS,
    *frames.THANKS_AFTER_A_COMMA,
    *frames.BEFORE_A_REQUEST,
    *frames.BEFORE_A_QUESTION,
    *frames.OPENERS,
    *frames.CLOSERS,
)


def one_line_request(target: Target) -> Clause | None:
    """The first clause that asks for something, in a text of one line that is not labelled by its tone."""
    if not genre.is_one_line(target) or genre.labels_tone(target):
        return None
    found = clauses(target.text, target.visible)
    return next((clause for clause in found if clause.is_request and not clause.is_small_talk), None)


def can_follow_a_remark(clause: Clause) -> bool:
    """It opens the text, and with no name, which would have to keep its capital."""
    first = clause.words.split()[0].lower().replace("’", "'")
    is_common = clause.is_request or first in english.SUBJECTS | english.FUNCTION_WORDS | {"if"}
    return is_common and not clause.text[: clause.start].strip()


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
