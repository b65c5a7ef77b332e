"""The survey as raters get it. Nothing here may show an item's `flip` or `expected`."""

from pathlib import Path

from tipover.features.review.survey import label_studio, mturk
from tipover.features.review.survey.ballots import AnswerFile
from tipover.features.review.survey.design import CHOICES, QUESTIONS, Survey
from tipover.features.review.survey.marking import mark
from tipover.report.page import render
from tipover.writing.documents import write_json
from tipover.writing.spreadsheet import csv_lines
from tipover.writing.whole import write_whole


def write_forms(survey: Survey, folder: Path) -> None:
    wording = {"questions": QUESTIONS, "choices": CHOICES}
    data = {"survey": survey.id, "stamp": AnswerFile.stamp()}
    write_whole(
        folder / "survey.html", render(__package__, "survey.html", survey=survey, mark=mark, data=data, **wording)
    )
    write_json(folder / "label-studio.json", list(label_studio.tasks(survey)))
    write_whole(folder / "label-studio.xml", render(__package__, "label-studio.xml", slots=survey.slots, **wording))
    write_whole(folder / "mturk.csv", csv_lines(mturk.rows(survey)))
    write_whole(folder / "mturk.html", render(__package__, "mturk.html", slots=survey.slots, **wording))
