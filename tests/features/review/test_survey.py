import csv
import html
import json
import re
import shutil
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

import tipover
from tipover.writing.spreadsheet import csv_lines

CAPTIONS = {"yes": "Yes", "no": "No", "cannot_tell": "Cannot tell"}
FORMS = ("survey.html", "label-studio.json", "label-studio.xml", "mturk.csv", "mturk.html")
YES = {"label_kept": "yes", "fluent": "yes"}
AWKWARD = ['=HYPERLINK("x")', "+1 for <b>this</b>", "-2, ${task}", "@you 🙂\nnext", "\t=1"]


def batches(survey):
    return json.loads((survey / "key.json").read_text("utf-8"))["batches"]


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def careful(item):
    return item["expected"] or YES | {"label_kept": "yes" if item["flip"]["passed"] else "no"}


def careless(item):
    return YES


def page_file(survey, rater, answer, **more):
    ballots = [{"rater": rater, "item": i["id"], "answers": answer(i)} for batch in batches(survey) for i in batch]
    path = survey.parent / f"{rater}.json"
    path.write_text(json.dumps({"format": "tipover-answers", "format_version": 1, "ballots": ballots} | more))
    return path


@pytest.fixture
def survey(runs, tmp_path):
    flips = [runs.flip(f"{text} fine", f"{text} fien", passed=n < 3) for n, text in enumerate(AWKWARD)]
    tipover.export_review(runs.make(flips), out=tmp_path / "survey", task="=Is it good?", batch_size=3)
    return tmp_path / "survey"


@pytest.fixture
def uneven(runs):
    kinds = [("many", True)] * 150 + [("many", False)] * 50 + [("strict", True)] + [("strict", False)] * 99
    kinds += [("rare", True)] * 2
    return runs.make([runs.flip(f"text {n}", f"txet {n}", name, passed=ok) for n, (name, ok) in enumerate(kinds)])


def test_the_sample_is_stratified_and_each_batch_has_one_check(uneven, cli, tmp_path):
    result = cli("review", "export", uneven, "--out", tmp_path / "s", "--size", 42, "--batch-size", 10)
    assert "18 accepted and 24 refused by the gate. Batches: 5." in result.out
    drawn = batches(tmp_path / "s")
    strata = Counter((i["flip"]["operator"], i["flip"]["passed"]) for batch in drawn for i in batch if i["flip"])
    assert strata == {
        ("many", True): 15,
        ("many", False): 5,
        ("strict", True): 1,
        ("strict", False): 19,
        ("rare", True): 2,
    }
    places = [[place for place, item in enumerate(batch) if item["expected"]] for batch in drawn]
    assert all(len(own) == 1 for own in places)
    assert len({own[0] for own in places}) > 1


def test_raters_see_nothing_of_the_gate_the_operator_or_the_answers(uneven, tmp_path):
    tipover.export_review(uneven, out=tmp_path / "s", size=30)
    secrets = [item["flip"]["id"] for batch in batches(tmp_path / "s") for item in batch if item["flip"]]
    for form in FORMS:
        text = re.sub(
            r"<(style|script type=\"module\")>.*?</(style|script)>", "", (tmp_path / "s" / form).read_text(), flags=re.S
        )
        assert not re.search(
            "|".join(["many", "strict", "passed", "expected", r"\bbad\b", "the-model", *secrets]), text
        )


def test_a_seed_fixes_the_sample_and_a_survey_is_never_replaced(uneven, tmp_path):
    for name, seed in (("a", 0), ("a", 0), ("b", 0), ("c", 1)):
        tipover.export_review(uneven, out=tmp_path / name, size=20, seed=seed)
    assert batches(tmp_path / "a") == batches(tmp_path / "b") != batches(tmp_path / "c")
    with pytest.raises(tipover.TipoverError, match="holds another survey"):
        tipover.export_review(uneven, out=tmp_path / "a", size=20, seed=1)


def test_a_folder_of_runs_is_sampled_with_no_pair_twice(runs, tmp_path):
    for name in ("study/a", "study/b"):
        runs.small(name=name)
    assert tipover.export_review(tmp_path / "study", out=tmp_path / "s") == {"accepted": 4, "refused": 1, "batches": 1}


def test_what_cannot_be_exported_is_told(runs, cli, tmp_path):
    folder, out = runs.small(), tmp_path / "s"
    for arguments, told in [
        ((runs.make([], name="empty"), "--out", out), "nothing to rate"),
        ((tmp_path / "absent", "--out", out), "holds no run"),
        ((folder, "--out", folder), "a folder of its own"),
        ((folder, "--out", out, "--batch-size", 0), "at least 1"),
    ]:
        result = cli("review", "export", *arguments)
        assert (result.status, told in result.err, out.exists()) == (2, True, False)


def test_a_rater_who_fails_the_check_is_dropped(survey, cli):
    files = [page_file(survey, *rater) for rater in (("a", careful), ("b", careful), ("c", careless))]
    for _ in range(2):
        assert "4 kept, 2 dropped" in cli("review", "import", survey, *files).out
    found = json.loads(cli("review", "agreement", survey, "--json").out)
    assert (found["items"], found["votes"], found["kappa"]) == (5, 10, {"label": 1, "fluent": None})
    gate = found["confusion"]["gate_vs_valid"]
    assert (gate["accepted_yes"], gate["accepted_no"], gate["refused_yes"], gate["refused_no"]) == (3, 0, 0, 2)
    assert tipover.review_agreement(survey / "votes.csv") | {"submissions": found["submissions"], "unrated": 0} == found
    assert "undefined for fluency" in cli("review", "agreement", survey).out


def test_the_majority_can_become_the_runs_verdicts(survey):
    def strict(item):
        return careful(item) | ({"fluent": "no"} if item["variant"].startswith("=") else {})

    tipover.import_review(survey, *(page_file(survey, *r) for r in (("a", strict), ("b", strict), ("c", careful))))
    assert tipover.import_review(survey.parent / "run", survey / "verdicts.json") == {"confirmed": 2, "rejected": 1}


def harsh(item):
    return item["expected"] or {"label_kept": "no", "fluent": "no"}


def test_a_tie_takes_the_surveys_verdicts_back(survey):
    run = survey.parent / "run"
    tipover.import_review(survey, page_file(survey, "a", harsh))
    assert tipover.import_review(run, survey / "verdicts.json")["rejected"] == 3
    for _ in range(2):
        tipover.import_review(survey, page_file(survey, "b", careful))
    assert tipover.import_review(run, survey / "verdicts.json") == {"confirmed": 0, "rejected": 0}


def test_a_survey_that_never_had_a_majority_leaves_the_runs_own_verdicts(survey, verdict_file):
    run = tipover.load_run(survey.parent / "run")
    tipover.import_review(run, verdict_file({run.failures[0].id: "rejected"}))
    tipover.import_review(survey, page_file(survey, "a", harsh), page_file(survey, "b", careful))
    assert tipover.import_review(run, survey / "verdicts.json")["rejected"] == 1


def test_agreement_counts_the_undecided(survey, cli):
    def harsh_once(item):
        return harsh(item) if item["variant"].startswith("=") else careful(item)

    tipover.import_review(survey, page_file(survey, "a", harsh_once), page_file(survey, "b", careful))
    found = tipover.review_agreement(survey)
    gate = found["confusion"]["gate_vs_valid"]
    assert (found["undecided"], found["operators"]["typo"]["undecided"]) == (1, 1)
    assert (gate["accepted_yes"], gate["accepted_undecided"], gate["refused_undecided"]) == (2, 1, 0)
    assert "That leaves out 1 on which they are undecided." in cli("review", "agreement", survey).out


def test_an_import_lists_raters_failed_checks_and_what_has_no_vote(survey, cli):
    second = batches(survey)[1]
    tiring = page_file(survey, "[red]a", lambda item: careless(item) if item in second else careful(item))
    out = cli("review", "import", survey, tiring, page_file(survey, "b", careless)).out
    rows = [line.split() for line in out.splitlines()]
    assert ["[red]a", "1", "1", "0", "0", "2"] in rows
    assert ["b", "0", "2", "0", "0", "1,", "2"] in rows
    assert "a vote that counts: 3 of 5. The others are in these batches: 2." in out
    assert tipover.review_agreement(survey)["unrated"] == 2


@pytest.mark.parametrize(("second", "together", "items"), [(harsh, False, 5), (harsh, True, 7), (careful, True, 7)])
def test_an_import_tells_what_a_namesakes_file_replaces(survey, cli, second, together, items):
    first = page_file(survey, "a", careful).rename(survey.parent / "first.json")
    for _ in range(2):
        assert cli("review", "import", survey, first).err == ""
    result = cli("review", "import", survey, *[first] * together, page_file(survey, "a", second))
    assert f"a.json replaces earlier answers by 'a'. Items replaced: {items}. If these are two people" in result.err
    assert ["a", "2", "0", "0", str(items), "-"] in [line.split() for line in result.out.splitlines()]


def test_an_older_save_does_not_replace_a_newer_one(survey, cli):
    for saved, answer in ((2000, careful), (1000, harsh)):
        file = page_file(survey, "a", answer, origin={"drafts": ["one"], "saved": saved})
        result = cli("review", "import", survey, file)
    assert "a later save by 'a' is already imported" in result.err
    assert tipover.review_agreement(survey)["operators"]["typo"]["fluent"]["rate"] == 1


def test_the_papers_gate_is_also_judged_check_by_check(runs, tmp_path):
    scores = [{"entailment": 0.9, "loss_shift": 0.1}, {"entailment": 0.9, "loss_shift": 2.0}]
    flips = [runs.flip(f"a {n}", f"b {n}", passed=not n, scores=own) for n, own in enumerate(scores)]
    tipover.export_review(runs.make(flips, preset="paper"), out=tmp_path / "s")
    tipover.import_review(tmp_path / "s", page_file(tmp_path / "s", "a", careful))
    confusion = tipover.review_agreement(tmp_path / "s")["confusion"]
    assert (confusion["entailment_vs_label"]["accepted_no"], confusion["loss_shift_vs_fluent"]["refused_yes"]) == (1, 1)


def test_a_label_studio_task_is_a_whole_batch_in_plain_text(survey):
    tasks = [task["data"] for task in json.loads((survey / "label-studio.json").read_text("utf-8"))]
    config = ElementTree.parse(survey / "label-studio.xml").getroot()
    assert {tag.tag for tag in config.iter()} == {"View", "Text", "Header", "Choices", "Choice"}
    for task, batch in zip(tasks, batches(survey), strict=True):
        shown = {task[tag.get("value")[1:]] for tag in config.iter("Text")}
        assert {item["variant"] for item in batch} <= {re.sub("[⟦⟧]", "", text) for text in shown}


@pytest.mark.parametrize("flat", [False, True])
def test_each_task_that_label_studio_deals_to_an_honest_rater_counts(survey, tmp_path, flat):
    items = {item["id"]: item for batch in batches(survey) for item in batch}

    def annotate(data, user, answer):
        slots = {key.removeprefix("item"): items[data[key]] for key in data if key.startswith("item") and data[key]}
        given = {slot: answer(item) for slot, item in slots.items()}
        chosen = {name + slot: CAPTIONS[choice] for slot, own in given.items() for name, choice in own.items()}
        if flat:
            return data | {"annotator": user} | chosen
        result = [{"from_name": name, "value": {"choices": [choice]}} for name, choice in chosen.items()]
        annotation = {"completed_by": {"id": user}, "result": result, "was_cancelled": not result}
        return {"id": 900, "data": data, "annotations": [annotation]}

    export = []
    for user, task in enumerate(json.loads((survey / "label-studio.json").read_text("utf-8"))):
        given = [(user, careful), (user, lambda item: {}), (99, careless)]
        export += [annotate(task["data"], *own) for own in given]
    (tmp_path / "export.json").write_text(json.dumps(export))
    totals = tipover.import_review(survey, tmp_path / "export.json")
    assert (totals, tipover.review_agreement(survey)["votes"]) == ({"passed": 2, "failed": 2, "unchecked": 0}, 5)


def test_tasks_of_single_items_count_by_the_checks_that_their_rater_met(survey, tmp_path):
    first, second = batches(survey)
    dealt = [
        (1, careful, first + [item for item in second if item["flip"]]),
        (2, careless, second + [item for item in first if item["flip"]]),
        (3, careful, [item for item in first if item["flip"]]),
    ]
    export = [{"item": item["id"], "annotator": user} | answer(item) for user, answer, own in dealt for item in own]
    (tmp_path / "export.json").write_text(json.dumps(export))
    totals = tipover.import_review(survey, tmp_path / "export.json")
    assert (totals, tipover.review_agreement(survey)["votes"]) == ({"passed": 2, "failed": 2, "unchecked": 1}, 5)


def test_a_lucky_pass_does_not_save_a_rater_who_fails_most_checks(uneven, tmp_path):
    tipover.export_review(uneven, out=tmp_path / "s", size=30)
    lucky = batches(tmp_path / "s")[0]
    file = page_file(tmp_path / "s", "a", lambda item: careful(item) if item in lucky else careless(item))
    assert tipover.import_review(tmp_path / "s", file) == {"passed": 0, "failed": 3, "unchecked": 0}


def test_the_mturk_file_is_inert_ascii_that_fills_its_template(survey):
    hits = table(survey / "mturk.csv")
    assert set(re.findall(r"\$\{(\w+)\}", (survey / "mturk.html").read_text())) == set(hits[0])
    cells = [re.sub("</?mark>", "", cell) for hit in hits for cell in hit.values()]
    assert all(cell.isascii() and not re.search(r"""^[=+\-@']|[<>"$\n\t]""", cell) for cell in cells)
    assert {f"{text} fien" for text in AWKWARD} <= set(map(html.unescape, cells))


def flags(fields):
    return {name: {choice: choice == value for choice in CAPTIONS} for name, value in fields.items()}


@pytest.mark.parametrize(
    "shape",
    [
        lambda fields: {f"Answer.{name}": value for name, value in fields.items()},
        lambda fields: {f"Answer.{name}.label": CAPTIONS[value] for name, value in fields.items()},
        lambda fields: {
            f"Answer.{n}.{c}": str(on).lower() for n, own in flags(fields).items() for c, on in own.items()
        },
        lambda fields: {"Answer.taskAnswers": json.dumps([flags(fields)])},
    ],
)
def test_mturk_results_come_back_in_any_shape(survey, tmp_path, shape):
    def results(*workers):
        rows = []
        for hit, batch in zip(table(survey / "mturk.csv"), batches(survey), strict=True):
            for worker, answer, status in workers:
                fields = {f"{q}_{slot}": c for slot, item in enumerate(batch, 1) for q, c in answer(item).items()}
                inputs = {f"Input.{name}": cell for name, cell in hit.items()}
                rows.append({"HITId": "H", "WorkerId": worker, "AssignmentStatus": status} | inputs | shape(fields))
        with (tmp_path / "results.csv").open("w", newline="") as file:
            # Its rows are shorter than its header.
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            writer.writerows([[*rows[0], "Approve", "Reject"], *(row.values() for row in rows)])
        return tmp_path / "results.csv"

    first = results(("A", careful, "Approved"), ("B", careful, "Submitted"), ("C", careless, "Submitted"))
    assert tipover.import_review(survey, first) == {"passed": 4, "failed": 2, "unchecked": 0}
    assert tipover.review_agreement(survey)["confusion"]["gate_vs_label"]["accuracy"]["rate"] == 1
    assert tipover.import_review(survey, results(("B", careful, "Rejected")))["passed"] == 2


def test_no_cell_of_the_votes_is_a_formula(survey):
    tipover.import_review(survey, page_file(survey, "a", careful))
    assert {row["original"] for row in table(survey / "votes.csv")} == {f"'{text} fine" for text in AWKWARD}
    assert list(csv_lines([[" =1", "a-b", -0.5, None]])) == ["' =1,a-b,-0.5,\r\n"]


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ('{"format": "tipover-answers", "format_version": 2}', "Upgrade tipover"),
        ('{"format": "tipover-verdicts"}', "holds verdicts"),
        ('[{"item": "other", "fluent": "Yes"}]', "no answers to the survey"),
        ('[{"item": "other", "fluent": "Perhaps"}]', "'Perhaps' is none of"),
        ("[1, 2]", "not a Label Studio export"),
        ("text,label\nfine,good\n", "WorkerId"),
        ("", "empty"),
    ],
)
def test_an_unfit_answer_file_stores_nothing(survey, cli, tmp_path, content, told):
    (tmp_path / "bad").write_text(content)
    result = cli("review", "import", survey, page_file(survey, "a", careful), tmp_path / "bad")
    assert (result.status, told in result.err) == (2, True), result.err
    assert "no votes that count" in cli("review", "agreement", survey).err


def test_a_survey_of_format_1_is_still_read(tmp_path):
    shutil.copytree(Path(__file__).with_name("stored") / "survey-1", tmp_path / "s")
    found = tipover.review_agreement(tmp_path / "s")
    assert (found["items"], found["submissions"]["passed"]) == (1, 1)


def test_a_tie_takes_back_the_verdict_of_a_survey_of_format_1(runs, tmp_path):
    survey = shutil.copytree(Path(__file__).with_name("stored") / "survey-1", tmp_path / "s")
    run = runs.small()
    assert tipover.import_review(run, Path(__file__).with_name("stored") / "verdicts-1.json")["confirmed"] == 1
    assert tipover.import_review(survey, page_file(survey, "second", harsh))["passed"] == 2
    assert tipover.import_review(run, survey / "verdicts.json") == {"confirmed": 0, "rejected": 1}
