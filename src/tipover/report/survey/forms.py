"""The survey as raters get it. Nothing here may show an item's `flip` or `expected`."""

from pathlib import Path

from tipover.engine.folder import write_whole
from tipover.report.documents import write_json
from tipover.report.html.page import render
from tipover.report.spreadsheet import csv_lines
from tipover.report.survey import label_studio, mturk
from tipover.report.survey.ballots import AnswerFile
from tipover.report.survey.design import CHOICES, QUESTIONS, Survey


def write_forms(survey: Survey, folder: Path) -> None:
    wording = {"questions": QUESTIONS, "choices": CHOICES}
    page = render("survey.html", survey=survey, data={"survey": survey.id, "stamp": AnswerFile.stamp()}, **wording)
    write_whole(folder / "survey.html", page)
    write_json(folder / "label-studio.json", list(label_studio.tasks(survey)))
    write_whole(folder / "label-studio.xml", render("label-studio.xml", slots=survey.slots, **wording))
    write_whole(folder / "mturk.csv", csv_lines(mturk.rows(survey)))
    write_whole(folder / "mturk.html", render("mturk.html", slots=survey.slots, **wording))
