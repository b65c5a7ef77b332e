"""What kind of text a seed is, which decides the edits that suit it."""

from tipover.core.protocols import Target


def reads_as_message(target: Target) -> bool:
    """Judged by what the model reads and a little more, so that a long text costs no more than a short one."""
    return target.pack.is_message(target.text[: target.visible + 200])
