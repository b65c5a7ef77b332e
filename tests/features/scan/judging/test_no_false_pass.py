"""No fault and no cut-off gets a pass for a model that an uncut scan without the fault fails."""

import tempfile
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

import tipover
from tests.features.scan.judging import toys
from tests.features.scan.judging.toys import KEYWORDS, Router, scan
from tipover.runtime import clock


def with_stops(words, fault):
    """Wrong without the last mark in texts that hold one of the `words`, which only `format` finds."""

    def both(text, margin, batch):
        fussy = any(word in text for word in words)
        return fault(text, toys.needs_its_stop(text, margin, batch) if fussy else margin, batch)

    return both


def no_fault(text, margin, batch):
    return margin


def crashes_now_and_then(rate, seed):
    slip = toys.slips_now_and_then(rate, seed)
    return lambda text, margin, batch: margin if text != batch[0] or slip(text, 1, batch) > 0 else 1 / 0


MODELS = st.tuples(
    st.frozensets(st.sampled_from(["refund", "invoice", "payment"])),
    st.frozensets(st.sampled_from(["Monday", "Nobody", "news"]), max_size=2),
).filter(any)
SEEDS = st.integers(0, 99)
FAULTS = st.one_of(
    st.just(no_fault),
    st.builds(toys.slips_now_and_then, st.sampled_from([0.003, 0.02, 0.08, 0.2, 0.5]), SEEDS),
    st.builds(toys.jitters, st.sampled_from([0.2, 1, 2]), SEEDS),
    st.builds(toys.raises_on, st.sampled_from([*KEYWORDS, "Monday", "Nobody", "news", "refund."])),
    st.builds(crashes_now_and_then, st.sampled_from([0.02, 0.3]), SEEDS),
    st.builds(toys.always, st.sampled_from([-2, 2])),
)


@cache
def true_rate(frail, fussy):
    return scan(Router(frail, with_stops(fussy, no_fault))).summary["failure_rate"]["rate"]


def passes(model, folder, **options):
    with suppress(tipover.TipoverError):
        scan(model, out=folder, **options)
        return True
    return False


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(
    toy=MODELS,
    fault=FAULTS,
    share_of_rate=st.sampled_from([0.3, 0.7, 0.99]),
    cut_offs=st.lists(st.integers(1, 1500), max_size=2),
    no_label=st.booleans(),
    was_sturdy=st.booleans(),
)
def test_no_pass_for_a_model_that_should_fail(toy, fault, share_of_rate, cut_offs, no_label, was_sturdy):
    frail, fussy = toy
    options = {"max_failure_rate": true_rate(frail, fussy) * share_of_rate, "no_label": no_label}
    model = Router(frail, with_stops(fussy, fault))
    # A slow model: each text takes a second, on a clock that nothing else moves.
    slow = SimpleNamespace(perf_counter=lambda: sum(map(len, model.batches)), process_time=lambda: 0)
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(clock, "time", slow):
        if was_sturdy:
            assert passes(Router(), folder, **options)
        for seconds in (*cut_offs, None):
            assert not passes(model, folder, max_minutes=seconds and seconds / 60, **options)
