"""Tells a job that only looks something up from one that may also have changed something.

Every button and Enter counts as a write, a search's too. So a job's having read is an excuse for having stored nothing
only if none of its writes speaks of a change, and none that is worth the name came after its last reading.
"""

from __future__ import annotations

import re
from functools import cached_property

from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon, load_lexicon
from refrain.lexicon.text import fold
from refrain.surfaces.protocol import Gesture

_CHANGES = ("commit", "creates", "changes", "irreversible")
_EDITS = "edit rename insert replace import new"
_LOOKS = "search, view, preview, refresh, copy, expand, collapse"
_CHANGING_KEYS = ("control+s", "control+shift+s", "delete")
_LOOKING_KEYS = ("control+f", "f3", "f5")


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
        return not self.has_read or any(map(self._speaks_of_a_change, self._writes))

    def may_lose_work(self, question: str, names: str = "") -> bool:
        """Says whether the job may be lost if the application ends without an answer to what it asked at closing.

        Unless the question is plainly about quitting alone, it is a sign of unsaved work. A write with an unknown label
        may be that work. `names` holds the words by which the application may call itself.
        """
        first = self._writes_before_reading
        ways_out = ("backs_out", "dismiss", *(() if self._has_edited_since_reading else ("assent",)))
        acts_last = any(not self._is_one_of(ways_out, _label(each)) for each in self._writes[first:])
        is_accounted_for = self._only_asks_to_quit(question, names) or all(map(self._only_looks, self._writes[:first]))
        return acts_last or self.means_to_change() or not is_accounted_for

    @cached_property
    def _lexicon(self) -> Lexicon:
        return load_lexicon()

    def _only_asks_to_quit(self, question: str, names: str) -> bool:
        lexicon = self._lexicon
        rest = lexicon.without("asks_to_quit", lexicon.without("quits", question))
        return bool(lexicon.find("quits", question)) and _words(rest) <= _words(names)

    def _speaks_of_a_change(self, write: Gesture) -> bool:
        command, lexicon = self._command(write), self._lexicon
        if write.verb == "press" and command.casefold() in _CHANGING_KEYS:
            return True
        if lexicon.find("filters", command) or lexicon.find("sign_in", command):
            return self._has_a_sense_of("save, delete", command) and not lexicon.find("harmless", command)
        return any(lexicon.find(kind, command) for kind in _CHANGES) or self._has_a_sense_of(_EDITS, command)

    def _only_looks(self, write: Gesture) -> bool:
        command = self._command(write)
        if write.verb == "press" and command.casefold() in _LOOKING_KEYS:
            return True
        if command == "Enter" and write.element:
            command = f"{write.element.name} {write.element.hint}"
        is_a_look = any(self._lexicon.find(kind, command) for kind in ("filters", "sign_in"))
        is_a_look |= set(self._lexicon.meanings.senses(command)) == {"select", "all"}
        return is_a_look or self._has_a_sense_of(_LOOKS, command) or self._is_one_of(("backs_out", "dismiss"), command)

    def _command(self, write: Gesture) -> str:
        """A button such as "OK", and Enter, do what their dialog's title says."""
        label, dialog = _label(write), write.element.dialog if write.element else ""
        return dialog if dialog and (label == "Enter" or self._is_one_of(("assent",), label)) else label

    def _is_one_of(self, kinds: tuple[str, ...], label: str) -> bool:
        return any(self._lexicon.is_exactly(kind, label) for kind in kinds)

    def _has_a_sense_of(self, words: str, text: str) -> bool:
        senses = self._lexicon.meanings.senses
        return not set(senses(text)).isdisjoint(senses(words))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text)))


def _label(write: Gesture) -> str:
    if write.verb in ("menu", "press"):
        return write.values[0].rpartition(">")[2].strip()
    return write.element.name if write.element else ""
