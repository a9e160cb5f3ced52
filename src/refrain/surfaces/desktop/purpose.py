"""Tells a job that only looks something up from one that may also have changed something.

Every button and Enter counts as a write, a search's too. So a job's having read is an excuse for having stored nothing
only if none of its writes speaks of a change, and none that is worth the name came after its last reading.
"""

from __future__ import annotations

from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon, load_lexicon
from refrain.surfaces.protocol import Gesture

_CHANGES = ("commit", "creates", "changes", "irreversible")
_EDITS = "edit rename insert replace import new"
_CHANGING_KEYS = ("control+s", "control+shift+s", "delete")


class Purpose:
    def __init__(self) -> None:
        self.has_read = self.has_edited = False
        self._writes: list[Gesture] = []
        self._writes_before_reading = 0
        self._has_edited_since_reading = False

    def note_input(self, gesture: Gesture) -> None:
        if gesture.has(Trait.TYPES) or gesture.has(Trait.EDITS):
            self.has_edited = self._has_edited_since_reading = True
        if gesture.may_write:
            self._writes.append(gesture)

    def note_reading(self) -> None:
        self.has_read, self._has_edited_since_reading = True, False
        self._writes_before_reading = len(self._writes)

    def means_to_change(self) -> bool:
        """Says whether it has no reading to show for its writes, or one of them is called a change."""
        lexicon = load_lexicon()
        return not self.has_read or any(_speaks_of_a_change(each, lexicon) for each in self._writes)

    def may_have_changed(self) -> bool:
        lexicon = load_lexicon()
        ways_out = ("backs_out", "dismiss", *(() if self._has_edited_since_reading else ("assent",)))
        last = map(_label, self._writes[self._writes_before_reading :])
        acts_last = any(not any(lexicon.is_exactly(kind, label) for kind in ways_out) for label in last)
        return acts_last or self.means_to_change()


def _label(write: Gesture) -> str:
    if write.verb in ("menu", "press"):
        return write.values[0].rpartition(">")[2].strip()
    return write.element.name if write.element else ""


def _speaks_of_a_change(write: Gesture, lexicon: Lexicon) -> bool:
    """A button such as "OK", and Enter, do what their dialog's title says."""
    label, senses = _label(write), lexicon.meanings.senses
    if write.verb == "press" and label.casefold() in _CHANGING_KEYS:
        return True
    if write.element and write.element.dialog and (label == "Enter" or lexicon.is_exactly("assent", label)):
        label = write.element.dialog
    if lexicon.find("filters", label) or lexicon.find("sign_in", label):
        return False
    return any(lexicon.find(kind, label) for kind in _CHANGES) or bool(set(senses(label)) & set(senses(_EDITS)))
