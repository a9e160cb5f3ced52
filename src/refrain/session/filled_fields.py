"""Notices when two different labels lead to one field, since one of them then leads to the wrong one."""

from __future__ import annotations

from refrain.errors import Code, RefrainError
from refrain.lexicon.text import tidy
from refrain.targeting.element import Element
from refrain.targeting.parts import has_words


class FilledFields:
    """The label by which each field of a recording was last filled."""

    def __init__(self) -> None:
        self._labels: dict[tuple[str, str], str] = {}

    def note(self, field: Element, label: str) -> None:
        if label:
            self._labels[_key(field)] = tidy(label)

    def check(self, field: Element, label: str) -> None:
        """Raises if another label has led to this field. A shorter or longer form of a label is the same label."""
        earlier, label = self._labels.get(_key(field)), tidy(label)
        if label and earlier and not (has_words(earlier, label) or has_words(label, earlier)):
            message = f'The label "{label}" leads to {field}, which was already filled as "{earlier}".'
            hint = (
                "Take a snapshot, and give the ref of the field that you mean. If the earlier step was wrong, undo it."
            )
            raise RefrainError(Code.AMBIGUOUS_TARGET, message, hint)


def _key(field: Element) -> tuple[str, str]:
    """A dialog may use one field for several questions, and then changes the label beside it."""
    return field.handle, field.near
