"""A value that is given by itself, as with --set, has no column to decide its spelling."""

import datetime

import pytest

from refrain.errors import RefrainError
from refrain.flow.model import Param
from refrain.flow.params import typed


def value(kind, text, **more):
    return str(typed(Param("p", type=kind, **more), text, datetime.date(2027, 1, 1)))


@pytest.mark.parametrize(
    ("kind", "text", "plain"),
    [
        ("number", "1234,50", "1234.50"),
        ("number", "1.234,50 €", "1234.50"),
        ("number", "1.500", "1.500"),
        ("number", "$1.500", "1.500"),
        ("boolean", "WAHR", "True"),
        ("date", "3. März 2027", "2027-03-03"),
        ("text", "1234,50", "1234,50"),
    ],
)
def test_a_value_with_one_reading_is_taken(kind, text, plain):
    assert value(kind, text) == plain


@pytest.mark.parametrize(
    ("kind", "text"), [("number", "1,500"), ("number", "1,2,3"), ("integer", "1.000"), ("date", "03/04/2027")]
)
def test_a_value_with_two_readings_or_none_is_refused(kind, text):
    with pytest.raises(RefrainError, match=text):
        value(kind, text)


def test_a_value_that_is_no_choice_is_told_the_description():
    with pytest.raises(RefrainError) as caught:
        value("text", "Lee", choices="Kay", description="Only Kay was recorded.")
    assert caught.value.hint.endswith("Only Kay was recorded.")
