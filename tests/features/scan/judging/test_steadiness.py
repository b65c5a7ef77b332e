"""A failure is a flip that repeats, on its own."""

import zlib

import pytest

import tipover
from tests.features.scan.judging.toys import (
    KEYWORDS,
    TICKETS,
    Router,
    jitters,
    named,
    scan,
    slips_now_and_then,
    summary_in,
)
from tests.models.tiny import export_onnx

BILLING = {row for row, (_, label) in enumerate(TICKETS) if label == "billing"}


@pytest.mark.parametrize("no_label", [False, True])
@pytest.mark.parametrize("rate", [0.01, 0.05, 0.25])
def test_noise_is_no_failure_and_is_shown(rate, no_label):
    summary = scan(Router(fault=slips_now_and_then(rate)), no_label=no_label).summary
    assert summary["seeds_failed"] == 0
    low, high = summary["steadiness"]["noise"]["ci"]
    assert low < rate < high and not summary["steadiness"]["steady"]
    assert any("unsteady" in notice for notice in summary["notices"])


def test_noise_is_no_failure_where_only_labels_are_given():
    model = Router(fault=slips_now_and_then(0.05))
    run = scan(lambda texts: [max(reply, key=reply.get) for reply in model(texts)])
    assert not run.failures and not run.summary["steadiness"]["steady"]


@pytest.mark.parametrize("fault", [slips_now_and_then(0.05), jitters(0.6)])
def test_real_failures_stand_out_from_noise(fault):
    broken = {failure.row for failure in scan(Router(KEYWORDS, fault)).failures}
    assert broken <= BILLING and len(broken) >= len(BILLING) - 3


def wrong_in_some_batches(text, margin, batch):
    return -margin if len(batch) > 4 and zlib.crc32(f"{text}{len(batch)}".encode()) % 9 == 0 else margin


def swayed_by_its_batch(text, margin, batch):
    return margin + (len(batch) > 1) * (zlib.crc32(f"{text}{len(batch)}".encode()) % 80 - 40) / 10


@pytest.mark.parametrize("fault", [wrong_in_some_batches, swayed_by_its_batch])
def test_a_flip_that_needs_its_batch_is_no_failure(fault):
    run = scan(Router(["refund"], fault))
    assert {word for failure in run.failures for word in failure.words} == {"refund"}
    assert not run.summary["steadiness"]["steady"]


def test_every_failure_of_a_dynamically_quantised_model_holds_alone(tmp_path):
    from onnxruntime.quantization import quantize_dynamic

    folder = export_onnx(tmp_path)
    quantize_dynamic(folder / "model.onnx", folder / "quantised.onnx")
    texts = [text for text, _ in TICKETS]
    # In the middle of its answers, where the batch decides most often.
    middle = sorted(tipover.load_model(folder / "quantised.onnx").predict(texts)[:, 1])[len(texts) // 2]
    model = tipover.load_model(folder / "quantised.onnx", threshold=float(middle))
    failures = scan(model, texts).failures
    assert len(failures) > 10
    for failure in failures:
        alone = [model.answer([text])[0].label for text in (failure.original, failure.variant)]
        assert alone == [failure.prediction, failure.variant_prediction]


def test_a_steady_model_pays_almost_nothing():
    summary = scan(model := Router(KEYWORDS), budget=None).summary
    alone = sum(len(batch) == 1 for batch in model.batches)
    assert summary["steadiness"]["steady"] and summary["seeds_failed"] == len(BILLING)
    assert alone < 0.05 * len(model.asked)


def test_the_noise_stands_beside_the_rate_everywhere(scan_everywhere, tickets, tmp_path):
    (tmp_path / "noisy.py").write_text(
        f"import runpy\ntoys = runpy.run_path({named('')[3:-1]!r})\n"
        "model = toys['Router'](fault=toys['slips_now_and_then'](0.05))"
    )
    status, views = scan_everywhere(f"py:{tmp_path / 'noisy.py'}:model", tickets, "--max-failure-rate", "0.05")
    found = summary_in(tmp_path / "run")["steadiness"]
    assert status == 2
    assert all(f"unsteady: {found['changed']} of {found['repeats']} repeats" in view for view in views)


def test_noise_neither_fails_nor_passes_a_suite(tmp_path):
    tipover.make_suite(scan(Router(["refund"])), suite := tmp_path / "suite.jsonl")
    for seed in range(8):
        assert tipover.replay(Router(fault=slips_now_and_then(0.1, seed)), suite, progress=False).passed
        assert not tipover.replay(Router(["refund"], slips_now_and_then(0.1, seed)), suite, progress=False).passed
