"""Two labels that lead to one field."""

from dataclasses import replace

import pytest

from refrain.errors import RefrainError
from refrain.session.filled_fields import FilledFields
from refrain.targeting.element import Element

FIELD = Element("1", "textbox", "Comment:", near="Source term:")


@pytest.mark.parametrize(
    ("field", "label", "is_refused"),
    [
        (FIELD, "Comment", True),
        (FIELD, "source term:", False),
        (FIELD, "Source", False),
        (FIELD, "", False),
        (replace(FIELD, handle="2"), "Comment", False),
        (replace(FIELD, near="Comment:"), "Comment", False),
    ],
)
def test_a_field_is_not_filled_by_two_different_labels(field, label, is_refused):
    filled = FilledFields()
    filled.note(FIELD, "Source term")
    if is_refused:
        with pytest.raises(RefrainError, match='already filled as "Source term"'):
            filled.check(field, label)
    else:
        assert filled.check(field, label) is None
