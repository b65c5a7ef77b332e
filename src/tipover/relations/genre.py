"""What kind of text a seed is, which decides the edits that suit it."""

from tipover.core.protocols import Target
from tipover.lang.en import english


def reads_as_message(target: Target) -> bool:
    """Judged by what the model reads and a little more, so that a long text costs no more than a short one."""
    return english.is_message(target.text[: target.visible + 200])
