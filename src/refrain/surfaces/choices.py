"""What a surface sees of a select that the page draws itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from refrain.targeting.element import Element

# What can be done to its list short of input:
#   forget  start afresh: what appeared during an earlier step is no sign of a list
#   note    remember what shows, just before the list is opened
#   shut    put away a list that was open before that, by a press beside it if need be
#   top     scroll to its start
#   on      scroll past the options that are drawn
#   leave   take the focus away
#   return  give the focus back
ListUse = Literal["forget", "note", "shut", "top", "on", "leave", "return"]


@dataclass(frozen=True)
class Option:
    label: str
    element: Element = Element()  # what to click
    first_line: str = ""  # of one that has details after its name
    value: str = ""
    disabled: bool = False
    chosen: bool = False  # some lists mark so the option that is only lit


@dataclass(frozen=True)
class Choices:
    """One look at it, in search of one label."""

    control: Element  # as it is now: its name may follow its value
    kind: str = "popup"  # or "listbox", which is always open, "radios" or "datalist"
    open: bool = False
    says_open: bool = False  # by aria-expanded, so its list is not merely on its way out
    native: bool = False  # `held` comes from a hidden native select, and so is certain
    multiple: bool = False  # it says that it takes several values. Many that do so do not say it
    held: tuple[str, ...] = ()  # the values that it shows, apart from the text in its search field
    labels: tuple[str, ...] = ()  # of the options that are drawn now
    two_lined: tuple[str, ...] = ()  # those of them that have a second line
    marked: tuple[str, ...] = ()  # those of them that are marked as chosen
    options: tuple[Option, ...] = ()  # those of them that may be the one that is sought
    label_of_value: str = ""  # if what is sought is no label, but the value of a hidden native option
    chips: tuple[Option, ...] = ()  # the same of its values, each with the cross that takes it out
    chip_count: int = 0  # of all its values that have such a cross
    search: Element | None = None  # the field that narrows its list
