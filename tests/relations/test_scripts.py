"""Typos and formatting in other languages than English."""

import pytest

import tipover
from tipover.engine.search.search import variant_of
from tipover.features.scan.planning import make_gate
from tipover.lang.protect import technical_spans
from tipover.relations.format.habits import Format
from tipover.relations.paper.llm.replies import asked_edits
from tipover.relations.paper.llm.requests import Request
from tipover.relations.registry import RELATIONS
from tipover.relations.typo.slips import Typo


@pytest.mark.parametrize(
    ("language", "text", "made", "never"),
    [
        ("de", "Grüße für Köln", ["Gruesse fuer Koeln", "GRÜSSE FÜR KÖLN"], []),
        ("de", "Das ist schön", ["Das ist schoen"], ["Das ist schon"]),
        ("tr", "iyi içecek", ["iyi icecek", "İYİ İÇECEK"], ["IYI IÇECEK"]),
        ("ar", "إلغاء الرحلة على", ["الغاء الرحلة على", "إلغاء الرحله على"], []),
        ("hi", "किताब पसंद", ["कीताब पसंद", "किताब पसद"], ["काितब पसंद"]),
        ("zh", "不要闹钟，谢谢", ["不要闹中，谢谢", "不要闹钟,谢谢"], ["部要闹钟，谢谢", "不要闹钟谢谢"]),
        ("zh", "請取消提醒", ["請取消提省"], ["請取消题醒"]),
        (
            "zh",
            "设置提醒",
            ["设置题醒", "设设置提醒", "设置提醒g", "设置tixing", "设置提 醒"],
            ["设置提i醒", "蛇置提醒", "摄制提醒", "设置体型"],
        ),
        ("ja", "3時のバスを予約", ["3時のバスをよやく", "３時のバスを予約", "3時のﾊﾞｽを予約"], []),
        ("ko", "알람을 취소해요", ["알람을 취소헤요", "알람을취소해요"], []),
        ("th", "ร้านอาหาร", ["ร้านอาหาล"], ["ล้านอาหาร"]),
        ("yo", "fagilé ìbéèrè", ["fagile ibeere", "fagiél ìbéèrè"], []),
        ("or", "ପୁସ୍ତକ ଭଲ", ["ପସ୍ତକ ଭଲ"], []),
    ],
)
def test_each_script_gets_its_own_slips_and_the_gate_knows_them(aim, toolkit, language, text, made, never):
    target, gate = aim(text, language=language), make_gate({}, toolkit)
    variants = [
        variant_of(target, [move], RELATIONS[operator.relation])
        for operator in (Typo(), Format())
        for move in operator.moves(target)
    ]
    texts = {variant.text for variant in variants}
    assert texts >= set(made) and texts.isdisjoint(never)
    assert {gate.rule_for(variant).name for variant in variants} <= {"typo", "typing"}
    assert all(judgement.passed for judgement in gate.judge(variants))


@pytest.mark.parametrize(
    ("language", "text", "kept"),
    [
        ("ru", "после update падает save_all", ["update", "save_all"]),
        ("zh", "调用save_all()的时候Kubernetes崩溃", ["save_all()", "Kubernetes"]),
        ("de", "der request liefert einen timeout error", ["request", "error"]),
    ],
)
def test_code_and_english_terms_stay_intact(aim, variants, language, text, kept):
    target = aim(text, language=language)
    found = [*variants(Typo(), target), *variants(Format(), target)]
    assert len(found) > 5 and all(term in variant for term in kept for variant in found)


def test_code_ends_where_a_script_without_spaces_begins():
    text = "请看https://a.org/wiki/北京，再调用save_all()保存"
    assert [text[start:end] for start, end in technical_spans(text)] == ["https://a.org/wiki/北京", "save_all()"]


def test_with_no_word_list_a_slip_spells_no_word_of_the_data():
    def slips_of(rows):
        seen = set()

        def model(texts):
            seen.update(text.split()[0] for text in texts if text.endswith(" tag"))
            return ["a"] * len(texts)

        tipover.scan(model, rows, operator=["typo"], language="so", progress=False)
        return seen

    assert "bariis" in slips_of(["baris tag"]) and "bariis" not in slips_of(["baris tag", "cun bariis"])


def test_the_language_column_reaches_the_failures():
    def model(texts):
        return ["alarm" if "闹钟" in text or "podsetnik" in text else "other" for text in texts]

    rows = [{"text": "取消闹钟", "language": "zh-CN"}, {"text": "otkaži podsetnik", "language": "sr"}]
    run = tipover.scan(model, rows, operator=["typo"], progress=False)
    assert set(run.to_pandas()["language"]) == {"zh", "sr"} and run.summary["seeds_failed"] == 2


def test_an_llms_edit_puts_no_space_into_chinese():
    sentence = "这个 app 的服务非常糟糕所以我要退款"
    [edit] = asked_edits(Request("ablate", sentence, "糟糕", sentence.index("糟糕")), sentence.replace("糟糕", "一般"))
    assert (sentence[edit.start : edit.end], edit.replacement) == ("糟糕", "一般")
