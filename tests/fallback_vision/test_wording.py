import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.fallback_vision.wording import LabelQuery, agrees, parse_description

WORDS = st.text("abcdefgh确认删除", min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("read", "wanted", "same"),
    [
        ("Saveas", "Save as…", True),
        ("lnvoice", "Invoice", True),
        ("Home › Orders", "Home Orders", True),
        ("Welcome. Ann", "Welcome, Ann", True),
        ("Name：", "name *", True),
        ("a.b@example.com", "ab@example.com", False),
        ("1.50", "150", False),
        ("-5", "5", False),
        ("$5", "€5", False),
        ("", "", False),
    ],
)
def test_only_what_ocr_blurs_is_forgiven(read, wanted, same):
    assert agrees(read, wanted) is agrees(wanted, read) is same


@given(WORDS, WORDS)
def test_a_label_never_agrees_with_a_longer_one(label, more):
    assert agrees(label.upper(), f" {label}:")
    assert not agrees(label, f"{label} {more}") and not agrees(label, f"{more} {label}")


@given(WORDS, st.integers(0, 9999), st.integers(0, 9999))
def test_numbers_have_to_be_equal(label, one, other):
    assert agrees(f"{label} {one}", f"{label} {other}") is (one == other)


@given(WORDS, WORDS)
def test_a_description_is_a_label_before_it_is_a_label_in_a_row(label, row):
    readings = parse_description(description := f"the {label} button in the row of {row}")
    assert (readings[0], readings[-1]) == (LabelQuery(description), LabelQuery(label, row))
