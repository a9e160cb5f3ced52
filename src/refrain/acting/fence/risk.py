"""Tells by their words which steps cannot be taken back: those that delete, pay, send or change rights."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl, urljoin, urlsplit

from refrain.acting.action import Action
from refrain.lexicon import Lexicon
from refrain.lexicon.text import path_words, shorten
from refrain.surfaces.observation import Request
from refrain.targeting.element import FIELDS, TOGGLES, Element

ONLY_SELECT = FIELDS | TOGGLES | {"tab", "treeitem", "columnheader", "heading", "menu"}
_PRESSING = ("click", "dblclick", "download", "upload", "call")


@dataclass(frozen=True)
class StepContext:
    """A step, and what it is about to act on."""

    action: Action
    element: Element | None = None
    partner: Element | None = None
    asked: str = ""  # by the dialog that the step answers
    url: str = ""

    @property
    def is_blind(self) -> bool:
        """Whether it is in an application, whose requests can be neither seen nor blocked."""
        return self.url.startswith("app:")

    @property
    def key(self) -> str:
        return re.split(r"\+(?=.)", self.action.values[0])[-1] if self.action.verb == "press" else ""

    @property
    def presses(self) -> bool:
        """Whether it sets its element off. A drag that ends where it began is a click."""
        verb, element = self.action.verb, self.element
        if element is None:
            return False
        in_place = verb == "drag" and (self.partner is None or self.partner.handle == element.handle)
        return verb in _PRESSING or in_place or (self.key in ("Enter", "Space") and "editable" not in element.traits)

    @property
    def chosen(self) -> tuple[str, ...]:
        """The options that it picks, or the box that it sets."""
        verb, element = self.action.verb, self.element
        if verb in ("select", "menu"):
            return tuple(value.rpartition(">")[2].strip() if verb == "menu" else value for value in self.action.values)
        toggles = element and element.role in TOGGLES and (self.presses or verb in ("check", "uncheck"))
        return (element.name or element.column or element.near,) if element and toggles else ()

    @property
    def submits(self) -> bool:
        element = self.element
        if element is None:
            return False
        return (self.key == "Enter" and bool(element.submits)) or (self.presses and element.role == "button")

    @property
    def destination(self) -> str:
        if self.action.verb in ("open", "goto"):
            return "" if "folder" in self.action.options else self.action.values[0]
        element = self.element
        if not (element and element.href and self.presses):
            return ""
        address = urljoin(element.page.url, element.href)
        only_scrolls = re.fullmatch(re.escape(element.page.url.partition("#")[0]) + r"#[\w-]*", address)
        return "" if only_scrolls else address

    def label(self, lexicon: Lexicon) -> str:
        """Of the control that it sets off, which for Enter is not the one with the focus."""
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
        """ "OK" and "Go" mean whatever was asked or chosen."""
        element = self.element
        if self.asked:
            return [self.asked]
        if element is None or not lexicon.starts_with("assent", self.label(lexicon)):
            return []
        if element.dialog:
            return [element.overlay]
        last_of_path = path_words(urlsplit(element.page.url).path.rstrip("/").rpartition("/")[2])
        return [element.chosen, element.overlay, element.page.heading, element.near, last_of_path]


def risk_of(context: StepContext, lexicon: Lexicon) -> str:
    """Why the step needs a person's approval; "" if it does not. What it only chooses is `risk_of_choice`'s affair."""
    action, element = context.action, context.element
    if action.verb == "eval" or re.match(r"(?is)data:.*(<script|\bon\w+=|%3Cscript|;base64)", context.destination):
        return "a script can do anything"
    if element and action.verb == "call" and {"reads", "destroys"} & set(element.traits):
        return "its server says that it destroys" if "destroys" in element.traits else ""
    in_text = element is not None and "editable" in element.traits
    if context.key == "Delete" and not in_text:
        return "the Delete key removes whatever is selected"
    if action.verb == "press" and re.fullmatch(r"(Shift\+)?Alt\+(Shift\+)?\w", action.values[0]):
        return "an access key can press any button"
    if context.partner and (risk := _says("it drops onto", context.partner.name, lexicon)):
        return risk
    confirms = (_says("it confirms", text, lexicon) for text in context.confirmed(lexicon))
    return _by_label(context, lexicon) or next(filter(None, confirms), "") or _by_address(context, lexicon)


def risk_of_choice(context: StepContext, lexicon: Lexicon) -> str:
    element, verb = context.element, context.action.verb
    clears = verb == "uncheck" or (element is not None and verb != "check" and "checked" in element.traits)
    field = element.name or element.near if element and verb == "select" else ""
    if lexicon.find("filters", field):
        return ""
    for label in context.chosen:
        if lexicon.starts_with("irreversible", lexicon.without("harmless", label)) and not clears:
            return f'it chooses "{shorten(label, 80)}"'
        if verb != "menu" and any(_is_a_right(text, lexicon) for text in (label, field)):
            return f'it changes rights: "{shorten(label, 80)}"'
    return ""


def risk_of_requests(writes: Sequence[Request], lexicon: Lexicon) -> str:
    """What a step turned out to send. A POST alone says nothing."""
    for write in writes:
        last = _last_part(write.url)
        if write.method == "DELETE" or any(
            lexicon.is_exactly(kind, last) for kind in ("destroying_paths", "paying_paths")
        ):
            return f"it sends {write}"
    return ""


def _is_a_right(text: str, lexicon: Lexicon) -> bool:
    return len(text.split()) <= 4 and bool(lexicon.find("rights", text)) and not lexicon.find("notices", text)


def _by_label(context: StepContext, lexicon: Lexicon) -> str:
    element, label = context.element, context.label(lexicon)
    if element is None or (context.presses and "opens" in element.traits):
        return ""
    if not context.presses:
        return _says("Enter presses", label, lexicon)
    # A link or a row is often named by data, as in "How to delete a file"; a command starts with its verb.
    is_data = element.role not in ("button", "tool") and label == element.name and len(label.split()) > 3
    return "" if is_data and not lexicon.starts_with("irreversible", label) else _says("its label is", label, lexicon)


def _by_address(context: StepContext, lexicon: Lexicon) -> str:
    """As /orders/7/delete and ?do=remove do. With no record in it, /delete is just a page."""
    element, address = context.element, context.destination
    if element and context.submits and (element.submits or "submit" in element.traits):
        if any(lexicon.is_exactly(kind, context.label(lexicon)) for kind in ("dismiss", "backs_out")):
            return ""
        address = element.form.partition("\n")[2].partition(" ")[0]
    elif not re.search(r"\d|=", urlsplit(address).path + urlsplit(address).query):
        return ""
    commands = [value for key, value in parse_qsl(urlsplit(address).query) if key in ("action", "do", "op", "cmd")]
    destroys = any(lexicon.is_exactly("destroying_paths", word) for word in (_last_part(address), *commands))
    return f"it leads to {urlsplit(address).path}" if destroys else ""


def _last_part(url: str) -> str:
    named = [part for part in urlsplit(url).path.split("/") if part and not re.search(r"\d", part)]
    return re.split(r"[._-]", named[-1])[0] if named else ""


def _says(how: str, text: str, lexicon: Lexicon) -> str:
    return f'{how} "{shorten(text, 80)}"' if lexicon.find("irreversible", lexicon.without("harmless", text)) else ""
