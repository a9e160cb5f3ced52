from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.flow.numbers import readings, spellings


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("250", {".": "250", ",": "250"}),
        ("12.50", {".": "12.50"}),
        ("1234,50", {",": "1234.50"}),
        ("1.500", {".": "1.500", ",": "1500"}),
        ("0,500", {",": "0.500"}),
        ("1.234,5 €", {",": "1234.5"}),
        ("-$1,234.50", {".": "-1234.50"}),
        ("(1 234,50)", {",": "-1234.50"}),
        ("1’234.50", {".": "1234.50"}),
        ("12,34,567.8", {".": "1234567.8"}),
        ("17,5-", {",": "-17.5"}),
        ("１２．５", {".": "12.5"}),
        (".5", {".": ".5"}),
    ],
)
def test_a_number_is_read_under_each_mark_that_fits(text, expected):
    assert spellings(text) == expected


@pytest.mark.parametrize(
    "text", ["", "-", "1.2.3", "25.11.2027", "12 34", "1,23.4", "1e5", "--1", "-1-", "1½", "2²", "A1"]
)
def test_other_text_has_no_reading(text):
    assert readings(text) == set()


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]))
def test_an_amount_with_cents_has_one_reading_in_every_locale(amount, marks):
    assert readings(f"{amount:,}".translate(str.maketrans(",.", marks))) == {Decimal(amount)}
