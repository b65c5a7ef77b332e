from importlib.resources import files

import pytest
import regex

from tipover.core.edits import apply_edits
from tipover.lang.en.usages import _entries, _frame, usages_in


def otherwise(text):
    return {apply_edits(text, (edit,)) for usage in usages_in(text, len(text)) for edit in usage.edits}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("You charged me twice.", "You billed me twice."),
        ("My card was declined.", "My card was turned down."),
        ("She withdrew cash.", "She took out cash."),
        ("The cash was withdrawn.", "The cash was taken out."),
        ("Can you fix it?", "Can you sort it out?"),
        ("The ATM is shut.", "The cash machine is shut."),
        ("Are there ATMs nearby?", "Are there cash machines nearby?"),
        ("Are there fees?", "Are there charges?"),
    ],
)
def test_a_word_in_its_frame_gets_a_substitute_in_the_same_form(text, expected):
    assert expected in otherwise(text)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("I charged the battery.", "charged"),
        ("I was charged with theft.", "charged"),
        ("Sales declined in May.", "declined"),
        ("He withdrew his remark.", "withdrew"),
        ("I changed my mind.", "changed"),
        ("They fixed the match.", "fixed"),
        ("Where do you support?", "support"),
    ],
)
def test_outside_its_frame_it_stays(text, kept):
    assert [variant for variant in otherwise(text) if kept not in variant] == []


def test_every_frame_compiles_and_leaves_no_shorthand():
    patterns = [_frame(entry.before, entry.after).pattern for _, entry in _entries()]
    assert len(patterns) > 400
    assert [pattern for pattern in patterns if regex.search("[A-Z]{2}", pattern)] == []


def test_every_verdict_is_well_formed():
    head, others = r"[\p{Ll}-]+\??", r"[\p{Ll} -]+(?:, [\p{Ll} -]+)*"
    lists = (files("tipover.lang.en.verdicts").joinpath(name) for name in ("praise.txt", "blame.txt"))
    lines = [line for path in lists for line in path.read_text(encoding="utf-8").splitlines()]
    assert [line for line in lines if not regex.fullmatch(rf"{head}(\|{head})*: {others}( / {others})?", line)] == []
