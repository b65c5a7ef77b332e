"""The words that failures hang on, by part of speech, entity type, class and formatting."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from tipover.core.edits import Edit
from tipover.core.language import Language
from tipover.core.records import Failure
from tipover.core.words import Span, Word, sentence_around, split_words
from tipover.features.shortcuts.helpers import Helpers, in_sentence
from tipover.features.shortcuts.markup import find_markup
from tipover.features.shortcuts.stored import WordGroup, WordProfile

_WORDS_SHOWN = 8
_NAME = "NAME"


@dataclass(frozen=True, slots=True)
class _Use:
    """A word of a failure, in the text that holds it, with the answer that it speaks for."""

    word: Word
    text: str
    label: str
    language: Language

    @property
    def span(self) -> Span:
        return self.word.start, self.word.end


def profile_words(
    failures: Iterable[tuple[Failure, Language]], helpers: Helpers, adding: Collection[str]
) -> WordProfile:
    """`adding` names the relations that put words in. With no name finder, proper nouns have the entity type NAME."""
    uses = [
        use for failure, language in failures for use in _uses(failure, language, put_in=failure.relation in adding)
    ]
    found = _tags(uses)
    tagged, tags = [use for use, tag in zip(uses, found, strict=True) if tag], list(filter(None, found))
    if helpers.find_names:
        entities = helpers.entity_types([(use.text, use.span) for use in tagged])
    else:
        entities = [_NAME if tag == "PROPN" else None for tag in tags]
    return WordProfile(
        words=len(uses),
        tagger="rules" if tagged else "",
        parts_of_speech=_groups(tagged, tags, len(uses)),
        entity_types=_groups(tagged, entities, len(uses)),
        classes=_groups(uses, [use.label for use in uses], len(uses)),
        formatting=_groups(uses, [_formatting(use) for use in uses], len(uses)),
    )


def _uses(failure: Failure, language: Language, *, put_in: bool) -> Iterator[_Use]:
    """The words aimed at are looked for where the original was edited, and the others in what was put in."""
    shift, added = 0, []
    for edit in sorted(failure.edits):
        added.append(Edit(edit.start + shift, edit.start + shift + len(edit.replacement), ""))
        shift += len(edit.replacement) - (edit.end - edit.start)
    sides = [
        (failure.original, failure.edits, failure.prediction),
        (failure.variant, added, failure.variant_prediction),
    ]
    if put_in:
        sides.reverse()
    wanted = {word.text.lower() for phrase in failure.words for word in split_words(phrase)}
    for text, edits, label in sides:
        for edit in edits:
            left, right = sentence_around(text, edit.start, edit.end, reach=40)
            for word in split_words(text[left:right]):
                start, end = left + word.start, left + word.end
                if word.text.lower() in wanted and start <= edit.end and end >= edit.start:
                    wanted.remove(word.text.lower())
                    yield _Use(Word(word.text, start, end), text, label, language)


def _tags(uses: Sequence[_Use]) -> list[str | None]:
    """None where the language has no tagger."""
    tag_sentence = cache(lambda language, sentence: language.parts_of_speech(sentence))
    tags = []
    for use in uses:
        sentence, (start, _) = in_sentence(use.text, use.span)
        words = tag_sentence(use.language, sentence)
        tags.append(next((tag for word, tag in words.items() if word.end > start), "X") if words else None)
    return tags


def _formatting(use: _Use) -> str | None:
    text, (start, end) = use.text, use.span
    left = max(text.rfind("\n", 0, start) + 1, start - 200)
    for kind, span in find_markup(text[left : end + 200]):
        if span[0] <= start - left < span[1]:
            return kind
    if text.count("```", 0, start) % 2 or text.count("`", left, start) % 2:
        return "code"
    if len(use.word.text) > 1 and use.word.text.isupper():
        return "capitals"
    return "title" if not left and "\n" in text[end : end + 200].rstrip() else None


def _groups(uses: Sequence[_Use], names: Sequence[str | None], total: int) -> tuple[WordGroup, ...]:
    words: dict[str, Counter[str]] = defaultdict(Counter)
    for use, name in zip(uses, names, strict=True):
        if name:
            words[name][use.word.text.lower()] += 1
    groups = (
        WordGroup(name, own.total(), own.total() / total, tuple(own.most_common(_WORDS_SHOWN)))
        for name, own in words.items()
    )
    return tuple(sorted(groups, key=lambda group: (-group.count, group.name)))
