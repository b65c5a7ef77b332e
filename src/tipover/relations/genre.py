"""What kind of text a seed is, and what its task's labels are about. That decides the edits that suit it."""

import regex

from tipover.core.protocols import Target
from tipover.core.records import LABEL_JOINER

_LONGEST_REQUEST, _LONGEST_WITH_NAMES = 400, 120
_INNER_CAPITAL = regex.compile(r"[\w,-] \(?\p{Lu}\w")

# Each matches a whole label: "request_refund" names no speech act.
_TONE = regex.compile(
    r"(?:very |non ?|not |severe |im|in|un)?(?:pos(?:itive)?|neg(?:ative)?|good|bad|\d stars?|polite|rude|formal|casual"
    r"|friendly|toxic(?:ity)?|offensive|abusive|hate(?:ful| speech)?|insult|anger|angry|joy|sadness|annoyance"
    r"|irony|ironic|sarcasm|sarcastic)|.*\b(?:yes no|wh|open|rhetorical) questions?"
)
_ACTS = regex.compile(
    r"(?:non? |not |is )?(?:questions?|statements?|commands?|requests?|directive|imperative|interrogative|declarative"
    r"|inform|in?quiry|enquiry|enhancement|feature(?: request)?|suggestion|proposal|how ?to)"
)
_COURTESIES = regex.compile(
    r"greet(?:ings?)?|thank(?:s|ing| you)?|gratitude|apology|(?:conventional )?(?:opening|closing)"
)
_VARIETIES = regex.compile(r"(?:british|american|australian|canadian)(?: english)?|(?:en )?(?:gb|uk|us)|[ab][mr]e")


def reads_as_message(target: Target) -> bool:
    """Judged by what the model reads and a little more, so that a long text costs no more than a short one."""
    return target.pack.is_message(target.text[: target.visible + 200])


def is_one_line(target: Target) -> bool:
    """As a chat message or a spoken command is. A longer text has steps, templates and other people's words."""
    text = target.text.strip()
    if len(text) > _LONGEST_REQUEST or "\n" in text:
        return False
    # News has a headline, which may well be a question.
    return len(text) <= _LONGEST_WITH_NAMES or len(_INNER_CAPITAL.findall(text)) < 4


def labels_tone(target: Target) -> bool:
    """Whether how a thing is put may decide the label, as for sentiment, politeness or toxicity."""
    return _has_label(target, _TONE)


def labels_acts(target: Target) -> bool:
    """Whether asking, telling and demanding get different labels, as on an issue tracker."""
    return _has_label(target, _ACTS)


def labels_courtesies(target: Target) -> bool:
    return _has_label(target, _COURTESIES)


def labels_varieties(target: Target) -> bool:
    return _has_label(target, _VARIETIES)


def _has_label(target: Target, kind: regex.Pattern[str]) -> bool:
    """A group's name before it, as in "kind/question", is left out."""
    labels = (part for label in (target.label, *target.labels) for part in label.split(LABEL_JOINER))
    names = (regex.sub(r"[\W_]+", " ", regex.split(r"[:/]", label)[-1]).strip().lower() for label in labels)
    return any(map(kind.fullmatch, names))
