import math
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactrank import InvalidInputError
from exactrank.numerals import format_number, parse_number


@pytest.mark.parametrize(
    ("text", "value"),
    [("6/8", F(3, 4)), ("-2", -2), ("0.1", F(1, 10)), (".5E+1", 5), ("+1.e-3", F(1, 1000))],
)
def test_decimals_are_read_as_written(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "1/0", "nan", "inf", "1_0", "1,5", "1/-2", "0x1", "1\n"])
def test_other_text_is_refused(text):
    with pytest.raises(InvalidInputError):
        parse_number(text)


@given(st.fractions())
def test_spelling_is_in_lowest_terms_and_reads_back(value):
    assert format_number(value) == str(value)
    assert parse_number(format_number(value)) == value


def test_numbers_longer_than_python_prints():
    count = math.factorial(3000)
    assert len(format_number(count)) == 9131
    assert parse_number(format_number(count)) == count


@pytest.mark.parametrize("text", ["'1e999999999'", "'1e-' + '9' * 5000", "'7' * 10**8"])
def test_hostile_numbers_are_refused_at_once(capped, text):
    child = capped(f"from exactrank.numerals import parse_number; parse_number({text})")
    assert "LimitError" in child.err
    assert "limit of 100,000" in child.err
