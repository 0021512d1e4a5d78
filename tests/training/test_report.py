import html
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plotly.offline import get_plotlyjs

from tests.training.reported import MARKUP, held_out, report
from training.job import Chart, HeldOut
from training.report import figures, tables


@pytest.fixture(scope="module")
def page():
    """Without its copy of Plotly."""
    before, plotly, after = report().partition(get_plotlyjs())
    assert plotly
    return before + after


def cells(*values):
    return tables.laid_out({"header": values})[0].cells


def test_a_report_tells_of_the_data_the_candidates_and_the_intervals(page):
    text = html.unescape(page)
    read = (f"{MARKUP}.csv", "Decimal: comma", "1,234: a blank length", "simulated data")
    fitted = ("Comparison", "0.99998", "Ensemble weights", "0.75", "Importance", "Interval coverage", "86.7")
    assert [part for part in (*read, *fitted) if part not in text] == []


def test_a_report_loads_nothing_and_keeps_users_text_as_text(page):
    assert "://" not in page
    assert "<img" not in page
    assert page.count("</script>") == 2


def test_coverage_shows_the_side_and_the_third_where_intervals_fail():
    table = tables.coverage([held_out(), replace(held_out(), low=None, high=None)])
    # Counted from the rows: 26, 1 and 3 of 30; then 9, 10 and 7 of 10.
    assert [*table.values()][2:] == [[30], [86.7], [3.3], [10], [90], [100], [70]]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((0.0015, 0.07658), ["0.00150", "0.07658"]),
        ((0.999981, 0.9467), ["0.99998", "0.94670"]),
        ((19230.4, 147.2), ["19,230", "147"]),
        ((0.25, "", -1.0), ["0.25", "", "−1.00"]),
        ((4.198e-7, 0.0), ["4.198e−07", "0"]),
        ((12345, True), ["12,345", "True"]),
    ],
)
def test_a_columns_numbers_line_up(values, expected):
    assert cells(*values) == expected


@given(st.lists(st.floats(-1e30, 1e30, allow_subnormal=False), min_size=1, max_size=5))
def test_every_number_keeps_three_digits(values):
    shown = [float(cell.replace(",", "").replace("−", "-")) for cell in cells(*values)]
    assert shown == pytest.approx(values, rel=5.1e-3, abs=0)


def test_a_long_held_out_set_is_thinned_and_its_residuals_are_predicted_less_true():
    observed = np.arange(100_000.0)
    _, points = figures.residuals(HeldOut("y", "", "all", observed, observed + 2))["data"]
    assert points["y"] == [2] * figures.MAX_POINTS


def test_series_of_one_group_share_a_colour_and_those_of_one_kind_a_dash():
    names = ("1 Hz, forecast", "1 Hz, held", "5 Hz, forecast")
    chart = Chart("", "line", "", "", dict.fromkeys(names, ([0, 1], [0, 1])))
    first, held, other = (trace["line"] for trace in figures.chart(chart)["data"])
    assert first["color"] == held["color"] != other["color"]
    assert first["dash"] == other["dash"] != held["dash"]
