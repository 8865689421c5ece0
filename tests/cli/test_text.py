"""Labels stay text wherever they are printed."""

import csv

import pytest

from exactrank.cli import output
from exactrank.cli.output import csv_table, markdown_table, printable


def test_control_characters_are_shown_and_scripts_are_kept():
    assert printable("\x1b[2Jλ名\n\x9b\u202e") == r"\x1b[2Jλ名\n\x9b\u202e"


def test_a_table_reads_no_markup_and_cuts_nothing(capsys):
    output.print_table(["[bold]"], [["[red]"], [":smile:"], ["\x1b[31m"], ["x" * 500]])
    header, _, *rows = capsys.readouterr().out.splitlines()
    assert [header, *rows] == ["[bold]", "[red]", ":smile:", r"\x1b[31m", "x" * 500]


def test_a_table_aligns_wide_characters_and_wraps_only_on_a_terminal(capsys, monkeypatch):
    rows = [["猫", 1], ["abc " * 8, 100]]
    output.print_table(["name", "n"], rows, right=["n"])
    assert capsys.readouterr().out.splitlines()[2] == "猫" + " " * 35 + "1"
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("TERM", "")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    output.print_table(["name", "n"], rows, right=["n"])
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) > 4
    assert "".join(lines).count("abc") == 8


def test_csv_holds_no_formula_but_keeps_negative_numbers():
    cells = ["=1+1", " @x", "-a", "+b", "a,b", -0.5]
    header, row = csv.reader(csv_table(["=h"], [cells]).splitlines())
    assert header == ["'=h"]
    assert row == ["'=1+1", "' @x", "'-a", "'+b", "a,b", "-0.5"]


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("label", ["a;=1+1", 'a;"@x";b', "a; -1+2", "a,=1", '"=1', "a = b; +c = d"])
def test_csv_holds_no_formula_under_either_delimiter(label, delimiter):
    text = csv_table([label, "x"], [[1, label], [label, label]])
    cells = [cell for row in csv.reader(text.splitlines(), delimiter=delimiter) for cell in row]
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)
    assert next(csv.reader(text.splitlines()))[0].replace("'", "") == label


def test_markdown_holds_no_markup():
    assert markdown_table(["a|b", "$x"], [["<i>", "[r](u)"]]).splitlines() == [
        r"| a\|b | \$x |",
        "|---|---|",
        r"| \<i\> | \[r\](u) |",
    ]


def test_progress_goes_to_standard_error_once_a_run_is_long(capsys, monkeypatch):
    with output.progress("folds") as report:
        monkeypatch.setattr(output, "SECONDS_BETWEEN_LOG_LINES", float("inf"))
        report(1, 2000)
        monkeypatch.setattr(output, "SECONDS_BETWEEN_LOG_LINES", 0)
        report(2, 2000)
    assert capsys.readouterr() == ("", "folds: 2 of 2,000\n")
