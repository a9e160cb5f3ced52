"""A control that a step has set, and whether a later reading shows that it still holds its value. All pure."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from refrain.acting.verify.values import holds, is_typed_value, mentions
from refrain.lexicon.text import fold, shorten
from refrain.surfaces.control_state import ControlState
from refrain.targeting.element import Element

_WORDS_LOOKED_FOR = 20  # of a text that has moved beside its field


class Kind(Enum):
    TEXT = auto()
    CHOICE = auto()  # of a select, a list, or a field's suggestions
    BOX = auto()  # a checkbox, a radio button or a switch
    FILES = auto()


@dataclass(frozen=True)
class Pick:
    """A choice that a later step made in another control."""

    label: str
    checked: bool | None = None  # for a box


@dataclass(frozen=True)
class Entered:
    kind: Kind
    element: Element  # as it was before the step
    state: ControlState  # and just after
    wanted: str = ""  # the text that was typed
    labels: tuple[str, ...] = ()  # those of the chosen options that it was seen to show
    secret: bool = False
    suggests: bool = False  # typing in it made the page draw or fetch something
    offered: bool = False  # a button or a key may have used it, and nothing has been chosen since
    picks: tuple[Pick, ...] = ()

    def is_in(self, element: Element | None) -> bool:
        own = self.element
        return element is not None and (
            element.handle == own.handle or (element.path, element.page.url) == (own.path, own.page.url)
        )

    def is_kept(self, state: ControlState) -> bool:
        match self.kind:
            case Kind.TEXT:
                return self._has_text(state)
            case Kind.CHOICE:
                return self._has_choice(state)
            case Kind.BOX:
                return (state.checked == self.state.checked and not state.mixed) or self._follows_other_boxes(state)
            case Kind.FILES:
                return state.value == self.state.value or has_moved_beside(self.state.value, state)

    def was_reset(self, state: ControlState) -> bool:
        """Whether it is empty, or back at what it held before."""
        return holds("", state.value) or state.value == self.element.value

    def is_explained_by(self, label: str, state: ControlState) -> bool:
        """Whether a click on something with this label would leave it so, as on a suggestion or a calendar's day."""
        if self.kind not in (Kind.TEXT, Kind.CHOICE) or not label:
            return False
        shown = state.value
        if label.isdecimal():
            return label.lstrip("0") in (each.lstrip("0") for each in re.findall(r"\d+", shown))
        is_named = mentions(shown, label) or mentions(label, shown) or holds(label, shown, state.locale)
        return is_named or self._was_a_search_for(label, state)

    def takes_suggestions(self, state: ControlState) -> bool:
        return self.suggests and not is_typed_value(self.wanted, state.locale)

    def change(self, state: ControlState) -> str:
        """In words, for an error."""
        if self.kind is Kind.BOX:
            return f"is no longer {'checked' if self.state.checked else 'unchecked'}"
        wanted = self.wanted if self.kind is Kind.TEXT else ", ".join(self.labels) or self.state.value
        return f"no longer holds {quoted(wanted, state.value, secret=self.secret)}"

    def _has_text(self, state: ControlState) -> bool:
        if "password" in self.element.traits:
            return state.value == self.state.value
        if holds(self.wanted, state.value, state.locale):
            return True
        if not self.wanted.strip():
            return holds("0", state.value, state.locale)  # an amount that is left empty shows as zero
        return has_moved_beside(self.wanted, state) or any(
            self._was_a_search_for(pick.label, state) for pick in self.picks
        )

    def _was_a_search_for(self, label: str, state: ControlState) -> bool:
        """A field that narrows a list may empty itself once something of that list is chosen."""
        found_it = bool(self.wanted) and self.suggests and fold(self.wanted) in fold(label)
        return not state.value and (found_it or self.element.role == "searchbox")

    def _has_choice(self, state: ControlState) -> bool:
        before = self.state
        if self.element.tag == "select" or before.chosen:
            return _uncounted(state.chosen) == _uncounted(before.chosen)
        if state.value.strip() and holds(before.value, state.value, state.locale):
            return True
        if not self.labels:  # it shows its choice in words of its own
            return not before.value.strip() or has_moved_beside(before.value, state)
        shown = state.value.strip() or state.beside
        if len(self.labels) == 1 and state.value.strip() and holds(self.labels[0], before.value):
            return mentions(self.labels[0], state.value) and not self.was_reset(state)  # it may drop the details
        showing = [mentions(shown, label) for label in self.labels]
        return all(showing) or (any(showing) and bool(re.search(r"\+ ?\d", shown)))  # "Red, Blue +2"

    def _follows_other_boxes(self, state: ControlState) -> bool:
        """A box such as "Select all" follows the boxes that it stands for. Two that exclude each other do not."""
        later = [pick.checked for pick in self.picks if pick.checked is not None]
        if self.element.role == "radio" or not later:
            return False
        alike = later.count(not self.state.checked)
        return state.mixed or alike > 1 or (alike == 1 and not (self.state.independent and state.independent))


def as_choice(element: Element, state: ControlState, labels: tuple[str, ...]) -> Entered:
    shown = state.value.strip() or state.beside
    showing = state.chosen or tuple(dict.fromkeys(label for label in labels if mentions(shown, label)))
    return Entered(Kind.CHOICE, element, state, labels=showing)


def after_pick(entered: Entered, pick: Pick) -> Entered:
    return replace(entered, picks=(*entered.picks[-10:], pick), offered=False)


def has_moved_beside(text: str, state: ControlState) -> bool:
    """A tag field empties itself, and shows its text as chips."""
    words = re.findall(r"[^\s,;]+", text)[:_WORDS_LOOKED_FOR]
    return not state.value.strip() and all(mentions(state.beside, word) for word in words)


def quoted(wanted: str, shown: str, *, secret: bool) -> str:
    return "the secret" if secret else f'"{shorten(wanted, 200)}": it shows "{shorten(shown, 200)}"'


def _uncounted(labels: tuple[str, ...]) -> list[str]:
    """An option may say how many records it would find, which other choices change."""
    return [re.sub(r" ?[(（]\d{1,6}[)）]$", "", label) for label in labels]
