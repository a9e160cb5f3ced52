"""A step together with what it is about to act on. The locate stage makes it, and the later stages read it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urljoin, urlsplit

from refrain.acting.action import Action
from refrain.flow.verbs import Kind, Trait
from refrain.lexicon import Lexicon
from refrain.lexicon.text import path_words
from refrain.surfaces.protocol import Capabilities
from refrain.targeting.element import FIELDS, TOGGLES, Element

# The roles that a click only focuses or selects, so that their labels are no commands.
ONLY_SELECT = FIELDS | TOGGLES | {"tab", "treeitem", "columnheader", "heading", "menu"}


@dataclass(frozen=True)
class StepContext:
    action: Action
    element: Element | None = None
    partner: Element | None = None
    asked: str = ""  # the question of the dialog that the step says yes to
    url: str = ""
    capabilities: Capabilities = Capabilities()  # of its surface
    reachable: tuple[Element, ...] | None = None  # what its access key may set off, where that is known

    @property
    def in_application(self) -> bool:
        """Whether the surface is a desktop application, whose requests can be neither seen nor blocked."""
        return not self.capabilities.requests

    @cached_property
    def key(self) -> str:
        """The key that it presses, without modifiers; "" for any other step."""
        return re.split(r"\+(?=.)", self.action.values[0])[-1] if self.action.verb == "press" else ""

    @property
    def access_key(self) -> str:
        """The letter that it presses with Alt; "" for any other step."""
        found = self.key and re.fullmatch(r"(?:Shift\+)?Alt\+(?:Shift\+)?(\w)", self.action.values[0])
        return found[1].casefold() if found else ""

    @cached_property
    def presses(self) -> bool:
        """Whether it sets its element off. A drag that ends where it began is a click."""
        action, element = self.action, self.element
        if element is None:
            return False
        in_place = action.verb == "drag" and (self.partner is None or self.partner.handle == element.handle)
        by_key = self.key in ("Enter", "Space") and "editable" not in element.traits
        return action.has(Trait.PRESSES) or in_place or by_key

    @property
    def chosen(self) -> tuple[str, ...]:
        """The options that it picks, or the box that it sets."""
        action, element = self.action, self.element
        if action.verb == "menu":
            return tuple(path.rpartition(">")[2].strip() for path in action.values)
        if action.has(Trait.CHOOSES):
            return action.values
        toggles = element and element.role in TOGGLES and (self.presses or action.has(Trait.TOGGLES))
        return (element.name or element.column or element.near,) if element and toggles else ()

    @property
    def submits(self) -> bool:
        """Whether it may hand a form in: by a button, or by Enter in a field."""
        element = self.element
        if element is None:
            return False
        return (self.key == "Enter" and bool(element.submits)) or (self.presses and element.role == "button")

    @property
    def destination(self) -> str:
        """The address that it leads to, as far as can be told beforehand."""
        if self.action.value_kind is Kind.URL:
            return "" if "folder" in self.action.options else self.action.values[0]
        element = self.element
        if not (element and element.href and self.presses):
            return ""
        address = urljoin(element.page.url, element.href)
        only_scrolls = re.fullmatch(re.escape(element.page.url.partition("#")[0]) + r"#[\w-]*", address)
        return "" if only_scrolls else address

    def as_clicks(self) -> list[tuple[Element, StepContext]]:
        """Each control that its access key may set off, with the click that would do the same."""
        click = replace(self, action=Action("click"), reachable=None)
        return [(each, replace(click, element=each)) for each in self.reachable or ()]

    def label(self, lexicon: Lexicon) -> str:
        """The label of the control that it sets off. For Enter, that is not the control with the focus."""
        if (element := self.element) is None:
            return self.action.options.get("command", "") or self.action.options.get("attach", "")
        if self.key == "Enter" and "editable" in element.traits and not element.submits:
            breaks_a_line = element.tag == "textarea" and element.form and self.action.values[0] == "Enter"
            may_send = element.role != "searchbox" and not (breaks_a_line or element.choice)
            return next((peer for peer in element.peers if may_send and lexicon.is_exactly("sends", peer)), "")
        if self.key == "Enter" and element.submits:
            return element.submits
        if not self.presses or element.role in ONLY_SELECT or element.type == "file":
            return ""
        worded = element.name if re.search(r"\w", element.name) else ""
        return worded or element.hint or re.sub(r"[\W_]+", " ", f"{element.html_id} {element.classes}")

    def confirmed(self, lexicon: Lexicon) -> list[str]:
        """The texts that it says yes to. A button such as "OK" or "Go" means whatever was asked or chosen."""
        element = self.element
        if self.asked:
            return [self.asked]
        if element is None or not lexicon.starts_with("assent", self.label(lexicon)):
            return []
        if element.href and not lexicon.is_exactly("assent", re.split("[,，、]", self.label(lexicon))[0]):
            return []  # a link such as "Go to the manual"
        if element.dialog:
            return [element.overlay]
        last_of_path = path_words(urlsplit(element.page.url).path.rstrip("/").rpartition("/")[2])
        question = "" if element.inputs else element.question  # the text around a form is about much else
        return [element.chosen, question, element.overlay, element.page.heading, element.near, last_of_path]

    def describe(self) -> str:
        """The step in a few words, for whoever is asked to approve it. Typed text is left out."""
        action = self.action
        shown = action.values if action.has(Trait.SHOWS_VALUE) else ()
        words = [action.verb_and_manner, action.options.get("answer", ""), *(value[:200] for value in shown)]
        if self.element:
            words.append(f"in {self.element}" if shown else str(self.element))
        return " ".join(filter(None, words))
