"""A long file is parsed from its two ends' dialect. Whatever lies between them must still be seen."""

import numpy as np
import pytest

from models.errors import InputError
from models.tables.readers import delimited
from tests.models.tables.reading import CYCLE, STRESS_MPA, source

ROWS, DEEP = 6000, 3000
STRESS = np.arange(ROWS) / 4


@pytest.fixture(autouse=True)
def _small_files_count_as_large(monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)


def export(deep=None, mark=".", end=""):
    lines = [f"{row + 1};{stress};x;7".replace(".", mark) for row, stress in enumerate(STRESS)]
    lines[DEEP] = deep or lines[DEEP]
    return source("Rig 4\n\ncycle;stress;note;lot\n" + "\n".join(lines) + end)


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("end", ["", "\n", "\n\n\n", "\n;;;\n", "\nEnd of test\n", "\nTotal;5;;\n"])
def test_a_regular_file(mark, end):
    np.testing.assert_equal(export(mark=mark, end=end).table([STRESS_MPA])["stress_mpa"], STRESS)


@pytest.mark.parametrize(
    "deep",
    [
        "\n3001;750;x;7",
        ";;;\n3001;750;x;7",
        "cycle;stress;note;lot\n3001;750;x;7",
        '3001;750;"two\nlines";7',
        '3001;750;1" bar;7',
        "3001; 750 ;x;n/a",
        "3001;750,0;x;7;",
    ],
)
def test_an_oddity_deep_in_the_file_changes_nothing(deep):
    np.testing.assert_equal(export(deep).table([STRESS_MPA])["stress_mpa"], STRESS)


@pytest.mark.parametrize(
    ("deep", "message"),
    [
        ("3001;75O;x;7", r"row 3001: must be a number, got '75O' \(line 3004"),
        ("3001;;x;7", r"row 3001: is required.*\(line 3004"),
        ("\n\n3001;;x;7", r"row 3001: is required.*\(line 3006"),
        ("****;****;****;****", "row 3001: is required"),
        ("3001;NaN;x;7", "row 3001: is required"),
        ("3001;7;50;x;7", "line 3004 has 5 cells"),
        ("3001;750", "line 3004 has 2 cells"),
    ],
)
def test_a_fault_deep_in_the_file_is_found(deep, message):
    with pytest.raises(InputError, match=message):
        export(deep).table([CYCLE, STRESS_MPA])


def test_a_footer_is_named_by_its_line():
    given = export(end="\n\nEnd of test\n")
    assert given.table([CYCLE]).rows == ROWS
    assert given.warnings == ["Left out as not data: line 6005 ('End of test')."]


def test_a_thousands_point_deep_in_a_file_with_decimal_commas():
    assert export("3.001;750;x;7", mark=",").table([CYCLE])["cycle"][DEEP] == 3001


def test_a_leading_zero_deep_in_a_column_of_ids_is_kept():
    assert export("3001;750;x;007").table([CYCLE]).given["lot"][DEEP] == "007"
