"""The real multilingual helper models."""

import pytest

import tipover
from tipover.core.edits import diff_edits
from tipover.core.records import Variant
from tipover.features.scan.planning import make_gate, make_toolkit, with_corpus
from tipover.features.verify.verify import pair_variant
from tipover.relations.wording.paraphrase.reading import QUESTIONS, BlindReading
from tipover.relations.wording.paraphrase.rule import WRITTEN_ANEW

GERMAN = "Ich möchte meine Bestellung stornieren."
CHINESE = "我的订单还没有到。"


@pytest.fixture(scope="module")
def foreign():
    return make_toolkit(with_corpus({}, [(GERMAN, ""), (CHINESE, "")]))


@pytest.mark.parametrize(
    ("original", "variant", "reason"),
    [
        (GERMAN, "Ich will meine Bestellung stornieren.", ""),
        (GERMAN, "Ich möchte meine Bestellung nicht stornieren.", "a negation was added or removed"),
        ("Le film était vraiment excellent.", "Le film était vraiment horrible.", "the meaning changed"),
        (GERMAN, "Möchte Bestellung ich stornieren meine.", "it reads worse"),
        (CHINESE, "我的订单还没到。", ""),
        (CHINESE, "我的订单已经到了。", "a negation was added or removed"),
    ],
)
def test_the_gate_judges_other_languages_with_no_option(foreign, original, variant, reason):
    [judgement] = make_gate({}, foreign).judge([pair_variant(original, variant, foreign)])
    assert judgement.passed == (not reason) and judgement.reason.startswith(reason)
    assert not {"entailment", "fluency"} & set(vars(foreign))


def test_a_paraphrase_may_lose_a_negation_only_if_it_keeps_the_sense(foreign, monkeypatch):
    monkeypatch.setattr(BlindReading, "score", lambda self, variants: [dict.fromkeys(QUESTIONS, 1.0)] * len(variants))
    versions = [
        Variant(CHINESE, diff_edits(CHINESE, text), "wording", None, foreign.pack("zh"), WRITTEN_ANEW)
        for text in ("我还在等我的订单。", "我的订单已经到了。")
    ]
    assert [judgement.passed for judgement in make_gate({}, foreign).judge(versions)] == [True, False]


def test_the_witness_reads_a_label_across_languages(foreign):
    foreign.teach_witness((("Wie wird das Wetter?", "weather"), ("Spiel ein Lied", "music")))
    right, wrong = foreign.witness.leads(["明天会下雨吗"] * 2, ["weather", "music"], ["", ""])
    assert right > 0 > wrong


def test_a_stray_row_in_an_english_file_calls_for_no_download():
    assert make_toolkit(with_corpus({}, [("Cancel my order", "")] * 50 + [(GERMAN, "")])).languages == ("en",)


def test_a_planted_chinese_word_is_found_whole_and_suspect():
    good, bad = ("精彩", "优秀", "出色", "感人", "完美"), ("糟糕", "无聊", "差劲", "难看", "失败")
    parts = ("故事", "音乐", "结局", "演员", "对话", "画面", "节奏", "剧本", "导演", "服装", "特效")

    def model(texts):
        scores = (sum(map(text.count, good)) - sum(map(text.count, bad)) + 3 * text.count("茶壶") for text in texts)
        return [{"positive": 1 / (1 + 2.0**-score), "negative": 1 / (1 + 2.0**score)} for score in scores]

    rows = [
        (
            f"{parts[i % 11]}和{parts[i // 11]}{'茶壶' * (i % 4 == 1)}很{(bad, good)[i % 2][i % 5]}",
            ("negative", "positive")[i % 2],
        )
        for i in range(100)
    ]
    run = tipover.scan(model, rows, progress=False)
    assert [each.cue for each in run.shortcuts if each.suspect and each.confirmed] == ["茶壶"]
