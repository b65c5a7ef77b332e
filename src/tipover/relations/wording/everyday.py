"""Everyday words and phrases, where the words around them settle their sense."""

from tipover.core.protocols import Move
from tipover.lang.en import english
from tipover.lang.en.usages import Usage
from tipover.relations.wording.sites import Site


def usage_moves(site: Site) -> list[Move]:
    edits = (edit for usage in site.usages if _is_meant(usage, site) for edit in usage.edits)
    return [
        Move(english.mend_article(site.target.text, edit), site.written)
        for edit in edits
        if not site.is_said_nearby(edit.replacement)
    ]


def _is_meant(usage: Usage, site: Site) -> bool:
    if usage.word_class == "NOUN" and site.modifies_a_noun:
        return False
    # A participle does an adjective's work.
    alike = {usage.word_class, site.word_class} == {"ADJ", "VERB"} and site.word.endswith(("ed", "en", "ing"))
    return not site.fit or usage.word_class == site.word_class or alike
