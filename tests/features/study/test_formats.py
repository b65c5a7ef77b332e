import csv

from tipover.features.study.formats import StudyTable, as_latex, as_markdown, write_table

NAMES = ["=SUM(A1)", "a|b\n<b>[x](y)", r"[50%_\input{x}] & $"]
TABLE = StudyTable(
    "t", "Title", "Note", ["name", "rate", "rate_low", "rate_high"], [[name, -1.5, None, None] for name in NAMES]
)


def test_csv_holds_no_formula_and_keeps_numbers(tmp_path):
    write_table(TABLE, tmp_path)
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file))[1:3] == [["'=SUM(A1)", "-1.5", "", ""], [NAMES[1], "-1.5", "", ""]]


def test_markdown_holds_no_markup():
    assert r"| a\|b \<b\>\[x\](y) | -1.50 | n/a |" in as_markdown(TABLE).splitlines()


def test_latex_holds_no_command():
    assert r"{[}50\%\_\textbackslash{}input\{x\}{]} \& \$ & -1.50 & n/a \\" in as_latex(TABLE).splitlines()
