"""--llm batch:NAME, as a user goes through it."""

import json
import random

import pytest

import tipover
from tests.relations.paraphrase import scripted
from tests.relations.paraphrase.scripted import Capable

MODEL = f"py:{scripted.__file__}:router"
ROWS = [f"I would like to cancel my order of {count} lamps." for count in range(2, 42)]


def write(question):
    """Orders of an odd number flip only in the second round."""
    text = question["text"]
    stubborn = int(text.split()[-2]) % 2 and "build_on" not in question
    return [
        text.replace("order", "purchase"),
        text.replace("would like", "want").replace("cancel", "cancel" if stubborn else "stop"),
    ]


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def reply_to(request):
    message = {"role": "assistant", "content": json.dumps(Capable(write).reply(request["body"]))}
    body = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
    return {
        "id": "batch_req",
        "custom_id": request["custom_id"],
        "response": {"status_code": 200, "body": body},
        "error": None,
    }


def answer(folder, number, spoil=lambda replies: map(json.dumps, replies)):
    replies = list(map(reply_to, lines(folder / f"requests-{number}.jsonl")))
    random.Random(number).shuffle(replies)
    (folder / f"replies-{number}.jsonl").write_text("\n".join(spoil(replies)), encoding="utf-8")


@pytest.fixture
def scan(cli, tmp_path):
    (tmp_path / "rows.txt").write_text("\n".join(ROWS))

    def run(*options):
        batch = ["--llm", "batch:big", "--llm-url", tmp_path / "llm", "--shortcuts", "off"]
        return cli(
            "scan",
            MODEL,
            tmp_path / "rows.txt",
            "--out",
            tmp_path / "run",
            *batch,
            *(options or ["--operator", "paraphrase"]),
        )

    return run


def finish(scan, folder, first=1):
    """The number of the last file."""
    for number in range(first, 10):
        if (result := scan()).status != 3:
            assert result.status == 0, result.err
            return number - 1
        assert f"requests-{number}.jsonl" in result.out and f"replies-{number}.jsonl" in result.out
        answer(folder, number)
    pytest.fail("It never stops asking")


def test_three_rounds_give_what_a_server_gives(scan, tmp_path):
    assert finish(scan, tmp_path / "llm") == 3
    requests = [request for path in (tmp_path / "llm").glob("requests-*") for request in lines(path)]
    assert len({request["custom_id"] for request in requests}) == len(requests)
    assert {(r["method"], r["url"], r["body"]["model"]) for r in requests} == {("POST", "/v1/chat/completions", "big")}
    with Capable(write).serve() as server:
        llm = {"llm": "openai:big", "llm_url": server.url, "llm_cache": "off"}
        served = tipover.scan(MODEL, ROWS, operator=["paraphrase"], shortcuts=False, progress=False, **llm)
    assert tipover.load_run(tmp_path / "run").failures == served.failures
    assert served.summary["seeds_failed"] == len(ROWS)


def test_without_replies_it_waits_and_asks_nothing_twice(scan, tmp_path):
    assert scan().status == 3
    written = (tmp_path / "llm/requests-1.jsonl").read_bytes()
    assert scan("--operator", "paraphrase", "--max-failure-rate", "0.9").status == 3
    assert [path.read_bytes() for path in (tmp_path / "llm").iterdir()] == [written]


def test_missing_failed_and_broken_replies_are_asked_again(scan, tmp_path):
    def spoil(replies):
        for reply in replies[2:4]:
            reply |= {"response": None, "error": {"code": "batch_expired"}}
        replies[4]["response"] = {"status_code": 500, "body": {"error": {"message": "overloaded"}}}
        for reply in replies[5:25]:
            reply["response"]["body"]["choices"][0]["message"]["content"] = "Sure! Here you go:"
        return ["\ufeff" + json.dumps(replies[-1]), json.dumps(replies[1])[:80], "", *map(json.dumps, replies[2:-1])]

    assert scan().status == 3
    answer(tmp_path / "llm", 1, spoil)
    assert finish(scan, tmp_path / "llm", first=2) == 4
    summary = tipover.load_run(tmp_path / "run").summary
    assert (summary["seeds_failed"], summary["operators"]["paraphrase"]["problems"]) == (len(ROWS), {})


def test_replies_that_never_come_end_in_an_error_and_not_in_a_clean_report(scan, tmp_path):
    for number in (1, 2, 3):
        assert scan().status == 3
        (tmp_path / f"llm/replies-{number}.jsonl").write_text("")
    assert scan().status == 2


def test_other_operators_finish_first_and_the_papers_need_one_round(scan, tmp_path):
    options = (
        "--operator",
        "typo",
        "--operator",
        "llm-ablate",
        "--operator",
        "llm-inject",
        "--check",
        "py:operator:eq",
    )
    assert scan(*options).status == 3
    waiting = tipover.load_run(tmp_path / "run").summary
    assert not waiting["complete"] and waiting["operators"]["typo"]["seeds"] == len(ROWS)
    answer(tmp_path / "llm", 1)
    assert scan(*options).status == 0
    done = tipover.load_run(tmp_path / "run").summary["operators"]
    assert (
        done["llm-ablate"]["seeds"] == len(ROWS)
        and done["typo"]["variants"] == waiting["operators"]["typo"]["variants"]
    )


@pytest.mark.parametrize("url", [[], ["--llm-url", "http://127.0.0.1:9/v1"]])
def test_it_needs_a_folder(cli, tmp_path, url):
    (tmp_path / "rows.txt").write_text(ROWS[0])
    result = cli("scan", MODEL, tmp_path / "rows.txt", "--out", tmp_path / "run", "--llm", "batch:big", *url)
    assert result.status == 2 and "--llm-url DIR" in result.err
