"""Matching the data's labels to the model's, and checking the match against the model's answers."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from tipover.core.classifier import NO_LABELS
from tipover.core.errors import DataError
from tipover.core.events import log
from tipover.core.records import LABEL_JOINER
from tipover.data.cells import label_key
from tipover.data.source import counted, listing

_INDEX = re.compile(r"(?:label|class)?(-?\d{1,9})")
_TRUTH = {"false": 0, "no": 0, "true": 1, "yes": 1}
_LIST_MARKS = re.compile(r"\s\+\s|[,;|]")
#: Accuracy counts as near chance below this share of the way from chance to perfect.
_NEAR_CHANCE = 0.2
_DRAWS = 200
_ENOUGH_ROWS_OF_A_LABEL = 8
_MOST_LABELS_COMPARED = 1000


def match_labels(
    data_labels: Sequence[str],
    model_labels: Sequence[str],
    label_map: Mapping[str, str] | None,
    *,
    multi_label: bool = False,
) -> dict[str, str]:
    """The model's label for each of the data's: from `label_map`, by name, or by position where they are numbers."""
    if absent := _negations(data_labels, model_labels, label_map or {}, multi_label):
        rest = [label for label in data_labels if label not in absent]
        return match_labels(rest, model_labels, label_map, multi_label=multi_label) | absent
    if not multi_label:
        return _match(data_labels, model_labels, label_map or {})
    whole = {label_key(name) for name in (*model_labels, *(label_map or ()))}
    parts = {label: [label] if label_key(label) in whole else _split(label) for label in data_labels}
    rows = [part for label, part in parts.items() if label != NO_LABELS]
    if len(model_labels) > 1 and rows and all(len(row) == len(model_labels) and set(row) <= {"0", "1"} for row in rows):
        chosen = {label: {model_labels[i] for i, mark in enumerate(row) if mark == "1"} for label, row in parts.items()}
    else:
        single = _match(list(dict.fromkeys(name for row in rows for name in row)), model_labels, label_map or {})
        chosen = {label: {single[name] for name in row} for label, row in parts.items()}
    return {
        label: LABEL_JOINER.join(name for name in model_labels if name in names) or NO_LABELS
        for label, names in chosen.items()
    }


def _negations(
    data_labels: Sequence[str], model_labels: Sequence[str], label_map: Mapping[str, str], multi_label: bool
) -> dict[str, str]:
    """`not spam` is the other label of a model that has two, `spam` among them, or none of a multi-label model's."""
    taken = set(map(label_key, (*model_labels, *label_map)))
    found = {}
    for label in data_labels:
        if label.startswith("not ") and label_key(label) not in taken:
            others = [name for name in model_labels if label_key(name) != label_key(label[4:])]
            if len(others) < len(model_labels) and (multi_label or len(others) == 1):
                found[label] = NO_LABELS if multi_label else others[0]
    return found


def _split(label: str) -> list[str]:
    """The labels in `a + b`, `a,b`, `a|b`, `['a', 'b']` or `[0 1 0]`."""
    if label == NO_LABELS:
        return []
    inner = label.strip("[]() ")
    pieces = inner.split() if re.fullmatch(r"[\d. ]+", inner) else _LIST_MARKS.split(inner)
    return [re.sub(r"^(\d+)\.0*$", r"\1", name) for piece in pieces if (name := piece.strip(" '\""))]


def _match(data_labels: Sequence[str], model_labels: Sequence[str], label_map: Mapping[str, str]) -> dict[str, str]:
    by_key = {label_key(name): name for name in reversed(model_labels)}
    given = _given(data_labels, model_labels, label_map)
    rest = [label for label in data_labels if label not in given]
    found = {label: label if label in model_labels else by_key.get(label_key(label)) for label in rest}
    mapping = given | {label: name for label, name in found.items() if name is not None}
    if len(mapping) < len(data_labels):
        guessed = _by_position(rest, model_labels) or _by_prefix(
            [label for label in rest if label not in mapping], [n for n in model_labels if n not in mapping.values()]
        )
        if not guessed or set(guessed.values()) & set(given.values()):
            raise _mismatch(data_labels, model_labels, mapping)
        mapping |= guessed
    return {label: mapping[label] for label in data_labels}


def _given(data_labels: Sequence[str], model_labels: Sequence[str], label_map: Mapping[str, str]) -> dict[str, str]:
    targets = {str(index): name for index, name in enumerate(model_labels)} if label_map else {}
    targets |= {label_key(name): name for name in reversed(model_labels)}
    keys = {label_key(label) for label in data_labels}
    unused = [label for label in label_map if label_key(label) not in keys]
    if unused and data_labels:
        problem = f"--label-map names {listing(unused)}, but the data's labels are {listing(data_labels)}."
        if len(unused) == len(label_map):
            raise DataError(f"{problem} Write it as DATA=MODEL.")
        log.warning("%s", problem)
    wanted = {}
    for label, name in label_map.items():
        if label_key(name) not in targets:
            raise DataError(f"The model has no label {name!r}. In --label-map, choose from {listing(model_labels)}.")
        wanted[label_key(label)] = name if name in model_labels else targets[label_key(name)]
    return {label: wanted[label_key(label)] for label in data_labels if label_key(label) in wanted}


def _index(label: str) -> int | None:
    key = label_key(label)
    return int(match[1]) if (match := _INDEX.fullmatch(key)) else _TRUTH.get(key)


def _by_position(labels: Sequence[str], model_labels: Sequence[str]) -> dict[str, str]:
    numbers = {label: number for label in labels if (number := _index(label)) is not None}
    if len(numbers) < len(labels):
        return {}
    # LABEL_10 may be listed before LABEL_2, and a model's own numbers need not start at 0.
    own = {number: name for name in model_labels if (number := _index(name)) is not None}
    if len(own) < len(model_labels):
        own = dict(enumerate(model_labels))
        stars = {int(match[1]): name for name in model_labels if (match := re.fullmatch(r"(\d) stars?", name))}
        if len(stars) == len(model_labels) and set(numbers.values()) <= set(stars):
            own = stars
    used = sorted(set(numbers.values()))
    if not set(used) <= set(own):
        if len(used) == len(own):
            own = dict(zip(used, (own[number] for number in sorted(own)), strict=True))
        elif {number - 1 for number in used} <= set(own):
            own = {number + 1: name for number, name in own.items()}
        else:
            return {}
    return {label: own[number] for label, number in numbers.items()}


def _by_prefix(labels: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """Such as `pos` for `POSITIVE`, if that pairs off all of `labels`."""
    mapping: dict[str, str] = {}
    for label in labels:
        pairs = [(sorted((label.casefold(), name.casefold()), key=len), name) for name in names]
        fits = [name for (short, long), name in pairs if len(short) > 2 and long.isalpha() and long.startswith(short)]
        if len(fits) != 1 or fits[0] in mapping.values():
            return {}
        mapping[label] = fits[0]
    return mapping


def _mismatch(data_labels: Sequence[str], model_labels: Sequence[str], matched: Mapping[str, str]) -> DataError:
    unknown = [label for label in data_labels if label not in matched]
    free = [name for name in model_labels if name not in matched.values()]
    example = dict(zip(unknown[:8], (free or list(model_labels)) * 8, strict=False))
    several = " It gives one label, and some rows have several." * any(LABEL_JOINER in label for label in unknown)
    return DataError(
        f"The model has no label for the data's {listing(unknown, 8)}. "
        f"Its labels are {listing(model_labels, 8)}.{several}\n"
        f"Pair them in the form {_flag(example)}{',…' * (len(unknown) > 8)}, choose another column with --label, "
        "or give --no-label."
    )


def _flag(mapping: Mapping[str, str]) -> str:
    return "--label-map " + shlex.quote(",".join(f"{label}={name}" for label, name in mapping.items()))


def check_accuracy(
    confusion: Mapping[tuple[str, str], int], mapping: Mapping[str, str], *, explicit: bool
) -> str | None:
    """Raises DataError where the answers show that a guessed mapping is wrong; returns a warning where it may be.

    `confusion` counts (data label, model's answer). Misclassified rows are set aside later, which would hide this.
    """
    counts = {pair: count for pair, count in confusion.items() if count and pair[0] in mapping}
    rows, answers = Counter[str](), Counter[str]()
    for (label, answer), count in counts.items():
        rows[label] += count
        answers[answer] += count
    total = rows.total()
    right = sum(count for (label, answer), count in counts.items() if mapping[label] == answer)
    if right == total:
        return None
    accuracy = right / total
    # With one label in the data, agreement by chance says nothing; a coin's does.
    chance = sum(rows[label] * answers[mapping[label]] for label in rows) / total**2 if len(rows) > 1 else 0.5
    near_chance = accuracy - chance <= _NEAR_CHANCE * (1 - chance)
    finding = f"The model agrees with the data on {accuracy:.0%} of {counted(total, 'row')}"
    finding += f", where chance gives {chance:.0%}." if near_chance else "."
    doubt = f"{finding} Check --label-map, and that the model was trained for this data." if near_chance else None

    labels = list(rows)
    names = list(dict.fromkeys([*(mapping[label] for label in labels), *answers]))
    if any(LABEL_JOINER in name or name == NO_LABELS for name in names) or len(names) > _MOST_LABELS_COMPARED:
        return doubt
    table = np.array([[counts.get((label, name), 0) for name in names] for label in labels])
    now = np.array([names.index(mapping[label]) for label in labels])
    kept = table[np.arange(len(labels)), now]
    if (table.max(axis=1) - kept).sum() < 0.1 * total:
        return doubt
    best = _best_answers(table, now)
    moved = table[np.arange(len(labels)), best]
    if moved.sum() - right < 0.1 * total:
        return doubt
    better = {**mapping, **{label: names[index] for label, index in zip(labels, best, strict=True)}}
    proposal = f"{finding} With {_flag(better)} it would agree on {moved.sum() / total:.0%}."
    if near_chance:
        certain = _beats_chance(table, now, int(moved.sum()))
    else:
        # Some labels are right and others swapped. Where they match by name, the model may just be weak on those.
        clear = (moved >= _ENOUGH_ROWS_OF_A_LABEL) & (moved >= 4 * kept) & (best != now)
        if (moved - kept)[clear].sum() < 0.1 * total:
            return None
        certain = all(_index(label) is not None for label, swapped in zip(labels, clear, strict=True) if swapped)
    if certain and not explicit:
        raise DataError(
            f"The labels seem to be mixed up. {proposal}\nGive that, or your own --label-map to go on anyway."
        )
    return proposal if certain or not near_chance or total < 30 else doubt


def _best_answers(table: NDArray[np.int64], now: NDArray[np.int64]) -> NDArray[np.int64]:
    """The answer to pair with each label for the most agreement: one to one, unless labels already share one."""
    from scipy.optimize import linear_sum_assignment

    # The bonus settles ties in favour of the present mapping.
    scores = table + (np.arange(table.shape[1]) == now[:, None]) / (2 * len(now))
    return np.asarray(scores.argmax(axis=1) if len(set(now)) < len(now) else linear_sum_assignment(-scores)[1])


def _beats_chance(table: NDArray[np.int64], now: NDArray[np.int64], agreement: int) -> bool:
    """Whether the best mapping agrees more than the best one for unrelated answers does, in every draw."""
    from scipy.stats import random_table

    rows = np.arange(len(table))
    unrelated = random_table(table.sum(axis=1), table.sum(axis=0), seed=np.random.default_rng(0))
    draws = (unrelated.rvs(method="boyett") for _ in range(_DRAWS))
    return all(draw[rows, _best_answers(draw, now)].sum() < agreement for draw in draws)
