import csv
import io
import json
import subprocess
import sys

import pytest

from graphalike.cli.output import Format, write_rows


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =1", "\t=1"])
def test_a_spreadsheet_sees_no_formula(capsys, text):
    write_rows([text, "number", "text"], [[text, -2.5, "-2.5"]], Format.CSV)
    assert list(csv.reader(io.StringIO(capsys.readouterr().out))) == [
        [f"'{text}", "number", "text"],
        [f"'{text}", "-2.5", "-2.5"],
    ]


@pytest.mark.parametrize("format", Format)
def test_a_terminal_gets_no_control_characters(capsys, format):
    write_rows(["name"], [["[red]\x1b[2J\x9b\r\u202e"]], format)
    out = capsys.readouterr().out
    assert "[red]" in out
    assert out.replace("\n", "").isprintable()


def test_a_table_aligns_wide_letters_and_numbers(capsys):
    write_rows(["name", "distance", "exact"], [["苯", 2.0, True], ["é", 10.5, False]], Format.TABLE)
    assert capsys.readouterr().out.splitlines() == [
        "name  distance  exact",
        "苯           2  yes",
        "é         10.5  no",
    ]


def test_json_keeps_a_column_that_shares_a_title_and_has_no_infinity(capsys):
    write_rows(["name", "name"], [["a", float("inf")]], Format.JSON)
    assert json.loads(capsys.readouterr().out) == [{"name": "a", "name_": None}]
    write_rows(["name"], [], Format.JSON)
    assert json.loads(capsys.readouterr().out) == []


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from graphalike.cli.main import run; run(['--help']); "
        "print(sorted({'numpy', 'numba', 'rdkit', 'pyarrow', 'torch'} & set(sys.modules)))"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "Usage" in out
    assert out.endswith("[]\n")


def test_a_mistyped_command_is_one_line(cli):
    assert "serch" in cli("serch").error()
