"""Texts and labels that strain a page. All are model-written."""

from itertools import product

MARKUP = '</script><script>document.title = "ran"</script><img src=x onerror="document.title = 1"> <!-- &amp; {{ 7*7 }}'

COMPLAINT, PRAISE = "شكوى", "مديح"
DELIVERY, REFUND = "配送の遅れについてのお問い合わせと再配達の依頼", "退款申请"
_THINGS = ("card_payment", "cash_withdrawal", "bank_transfer", "direct_debit", "top_up", "refund", "salary", "loan")
_TROUBLES = (
    "wrong_exchange_rate_for",
    "unexpected_extra_charge_on",
    "pending",
    "declined",
    "balance_not_updated_after",
)
INTENTS = [f"{trouble}_{thing}{end}" for end, thing, trouble in product(("", "_abroad"), _THINGS, _TROUBLES)][:73]
#: There are 77.
LABELS = [*INTENTS, COMPLAINT, PRAISE, DELIVERY, REFUND]

#: It opens with a Latin word.
ARABIC = "iPhone الجديد وصل متأخرا والشاشة مكسورة."
JAPANESE = "注文した商品がまだ届いていません。" + "配送状況を確認してください" * 6
CHINESE = "我想申请退款，因为收到的商品和描述完全不一样。"
_LOG = "".join(f"  at org.example.scheduler.internal.QueueWorker.drain(QueueWorker.java:{n})\n" for n in range(40))
#: Its last word is far from its first line, where the edit is.
ISSUE = f"The app crashes when I don’t save first\n\n{_LOG}https://example.org/{'a1b2c3d4' * 30}\n\nSeen on Tumbleweed"

#: Original, variant, and the answers to each.
FLIPS = [
    (ARABIC, ARABIC.replace("مكسورة", "مكسوره"), COMPLAINT, PRAISE),
    (ISSUE, ISSUE.replace("crashes", "crahses"), *INTENTS[:2]),
    (JAPANESE, JAPANESE.replace("商品", "しょうひん"), DELIVERY, REFUND),
    (CHINESE, CHINESE.replace("退款", "退宽"), REFUND, DELIVERY),
    ("الخدمة بطيئة جدا.", "الخدمة بطيئه جدا.", COMPLAINT, PRAISE),
    (f"Again: {ISSUE}", f"Agian: {ISSUE}", *INTENTS[:2]),
    *(
        (f"Why is payment {100 + n} wrong?", f"Why is payment {100 + n} wrnog?", label, INTENTS[n - 1])
        for n, label in enumerate(INTENTS)
    ),
]
