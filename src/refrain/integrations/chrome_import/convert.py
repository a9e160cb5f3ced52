"""Converts a Recorder's steps into a flow's, and names each step that has no counterpart."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from lxml import etree

from refrain.acting.binding import full_url
from refrain.acting.fence.rules import origin_of
from refrain.credentials import credentials_in, mask_credentials
from refrain.errors import Code, RefrainError
from refrain.flow import grammar, template, xmltext
from refrain.flow.generalise import Generaliser
from refrain.flow.keys import key_name, modifier_list
from refrain.flow.model import Expect, Flow, Param, SecretName, Step, Target
from refrain.flow.parameterise import Parameteriser
from refrain.flow.seal import sealed
from refrain.flow.validate import templates_of
from refrain.flow.verbs import VERBS, Trait
from refrain.flow.writer import write_flow
from refrain.integrations.chrome_import import omissions
from refrain.integrations.chrome_import.places import Places
from refrain.integrations.chrome_import.schema import Json
from refrain.integrations.chrome_import.secrets import secret_typed, tokens_in, with_references
from refrain.integrations.chrome_import.selectors import Selectors, read_selectors, saying
from refrain.integrations.chrome_import.typing_spells import modifier_of, place_of, spells, superseded
from refrain.lexicon import load_lexicon
from refrain.lexicon.text import shorten
from refrain.session.options import without_credentials
from refrain.settings import STEP_TIMEOUT
from refrain.vault import Secret, Vault, variable_for

_POINTING = {"click": "click", "doubleClick": "dblclick", "hover": "hover"}
_BUTTONS = {"auxiliary": "middle", "secondary": "right"}  # a flow has no "back" or "forward" button
_WITH_SELECTORS = (*_POINTING, "change", "scroll", "waitForElement")
_FIELD_TAGS = ("input", "textarea", "select")
_SURFACE = re.compile(r"(?i)(?<![a-z])(?<!off-)(?:canvas|slider|seekbar|progress|map|usemap)(?![a-z])")
_LONG_PRESS = 1000  # milliseconds; anything shorter is a slow click


class _Lost(Exception):
    """Says why a step cannot be carried over."""


@dataclass(frozen=True)
class ImportedStep:
    number: int  # in the Recorder's file
    step: Step
    selectors: Selectors | None = None
    typed: str = ""  # its value as a command takes it


class Conversion:
    def __init__(self, recording: Json, params: Mapping[str, str], secrets: Mapping[str, str]) -> None:
        self.title, self.params, self.secrets = recording["title"], params, dict(secrets)
        self.carried: list[ImportedStep] = []
        self.lost: list[tuple[int, str]] = []  # how many steps go before each, and what it was
        self._secret_notes: list[str] = []
        self._omitted: dict[str, list[int]] = {what: [] for what in omissions.of_recording(recording)}  # and where
        self._parameteriser, self._vault = Parameteriser(params), Vault()
        self._viewport, self._places = "", Places()
        self._origins: dict[str, set[str]] = {}  # of the addresses that hold each secret
        self._held: list[str] = []
        self._typed: list[str] = []
        self._steps: list[Json] = recording["steps"]
        self._fields = {place_of(step) for step in self._steps if step["type"] == "change"}
        self._find_secrets(self._steps)
        needless = superseded(self._steps)
        for number, step in enumerate(self._steps, 1):
            self._number, self._timeout = number, (step.get("timeout") or recording.get("timeout", 0)) / 1000
            try:
                if number not in needless:
                    self._convert(step)
                self._expect_arrivals(step)
                for what in omissions.of_step(step):
                    self._note(what)
            except _Lost as why:
                said = f"step {number} ({shorten(step['type'], 40)}) was not carried over: {why}"
                self.lost.append((len(self.carried), self._vault.mask(said)))
        if not self.carried:
            hint = "Record it again from its first page, or add a navigate step at its start."
            raise RefrainError(Code.INVALID_INPUT, "The recording opens no web page.", hint)

    @property
    def notes(self) -> list[str]:
        """Says which secrets were made, and what the flow does without."""
        notes = list(self._secret_notes)
        for what, numbers in self._omitted.items():
            where = f"step{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}" if numbers else "the recording"
            notes.append(self._vault.mask(f"{where}: {what}."))
        return notes

    def unused_params(self) -> list[str]:
        flow = Flow("", (), (), tuple(each.step for each in self.carried))
        texts = (text for step in flow.steps() for _, text in templates_of(step, flow))
        used = {name for text in texts for name in template.names(text)}
        return [name for name in self.params if name not in used]

    def xml(self, name: str) -> bytes:
        """Writes the flow. If it lacks a step it is marked as interrupted, so that it is not promoted unseen."""
        flow = Flow(
            name,
            tuple(Param(name, value) for name, value in self.params.items()),
            tuple(map(self._declaration, self.secrets)),
            tuple(each.step for each in self.carried),
            interrupted=bool(self.lost),
            description=self._vault.mask(self.title),
        )
        root = etree.fromstring(write_flow(sealed(flow)), etree.XMLParser(huge_tree=True))
        following = list(root)[len(self.params) + len(self.secrets) :]
        for before, what in self.lost:
            comment = etree.Comment(f" {re.sub('-(?=-)', '- ', xmltext.encode(what))} ")
            following[before].addprevious(comment)
        etree.indent(root)
        return etree.tostring(root, encoding="utf-8") + b"\n"

    def _declaration(self, name: str) -> SecretName:
        own, origins = {origin_of(self.carried[0].typed)}, self._origins.get(name, set())
        return SecretName(name, " ".join(sorted(origins | own)) if origins - own else None)

    def _find_secrets(self, steps: list[Json]) -> None:
        """Makes each password, key and token a secret. One that the Recorder noted half typed counts as whole."""
        self._passwords: dict[int, str] = {}  # by step number
        declared, lexicon = set(self.secrets.values()), load_lexicon()
        found: list[tuple[str, str]] = []
        half_typed: set[int] = set()
        for typing in spells(steps):
            values = [step["value"] for step in typing.values() if step["value"]]
            selectors = next(iter(typing.values()))["selectors"]
            if not values:
                continue
            name = secret_typed(selectors, values[-1], lexicon)
            if name or declared.intersection(values):
                found.append((name or "password", values[-1]))
            if name or declared.intersection(values) or credentials_in(values[-1]):
                self._passwords |= dict.fromkeys(typing, values[-1])
            half_typed |= set(sorted(typing)[:-1])
        found += tokens_in([step for number, step in enumerate(steps, 1) if number not in half_typed])
        for base, value in found:
            if value not in self.secrets.values():
                name = template.unused_name(base, {*self.params, *self.secrets})
                self.secrets[name] = value
                what = "A password" if base == "password" else "A key or token"
                self._secret_notes.append(
                    f"{what} became the secret {name}; a replay reads it from {variable_for(name)}."
                )
        for name, value in self.secrets.items():
            self._vault.add(Secret(name, value), mask_credentials(str([step.get("url") for step in steps])))
        for name in (name for name, value in self.params.items() if self._vault.holds(value)):
            message = f"--set {name} has a password of the recording, which the flow would show."
            raise RefrainError(Code.INVALID_INPUT, message, f"Give it as --secret {name}, or leave it out.")

    def _convert(self, step: Json) -> None:
        match kind := step["type"]:
            case "setViewport":
                return self._set_viewport(step)
            case "keyUp" | "keyDown" if modifier := modifier_of(step):
                self._held = [key for key in self._held if key != modifier] + [modifier] * (kind == "keyDown")
                return None
            case "keyUp" | "emulateNetworkConditions" | "close":
                return None
            case "navigate":
                return self._navigate(step)
            case "waitForExpression":
                raise _Lost(f"a flow waits for what shows, not for the script {shorten(step['expression'], 200)}")
            case "customStep":
                raise _Lost(f'"{shorten(step["name"], 80)}" is known only to the extension that made it')
        if not self.carried:
            raise _Lost("no page is open yet")
        self._switch_tab(step)
        selectors = self._selectors(step) if "selectors" in step and kind in _WITH_SELECTORS else None
        target = self._target(selectors) if selectors else None
        if kind == "waitForElement" and target:
            for expect in self._expectations(step, target):
                self._add(Step("expect", expects=(expect,)), selectors, "")
            return None
        made, typed = self._step(step, selectors, target)
        return self._add(made, selectors, typed)

    def _step(self, step: Json, selectors: Selectors | None, target: Target | None) -> tuple[Step, str]:
        match kind := step["type"]:
            case "hover":
                return Step("hover", target), ""
            case "click" | "doubleClick" if selectors and target:
                options = self._click_options(step)
                aimed = target if self._precedes_typing(step) else self._aimed(step, selectors, target)
                return Step(_POINTING[kind], aimed, options=options), ""
            case "change" if selectors:
                return self._change(step, target, may_be_a_select=selectors.tag in ("", "select"))
            case "keyDown":
                press = self._press(step)
                return press, press.values[0]
            case "scroll":
                return self._scroll(step, target), ""
        raise _Lost("Refrain does not know this type")

    def _precedes_typing(self, step: Json) -> bool:
        """Whether this element gets its value next. Then it does not matter where or how long it was pressed."""
        ahead = self._steps[self._number : self._number + 20]
        following = next((each for each in ahead if each["type"] not in ("keyDown", "keyUp")), {"type": ""})
        return bool(following["type"] == "change" and place_of(step) == place_of(following))

    def _aimed(self, step: Json, selectors: Selectors, target: Target) -> Target:
        """A flow clicks an element as a whole, and briefly. Raises if the recorded click was more than that."""
        if step.get("duration", 0) >= _LONG_PRESS:
            raise _Lost(f"the button was held for {step['duration'] / 1000:.1f} seconds, and a flow only clicks")
        is_surface = not selectors.worded and any(map(_SURFACE.search, selectors.last_parts))
        if is_surface or selectors.tag == "canvas" or selectors.role == "slider":
            raise _Lost("it is the place on a canvas, a map or a slider that counts, and a flow clicks elements")
        if selectors.worded:
            return target
        self._note("the element has no name or text, so only its selector says which it is; its offset is not kept")
        return replace(target, css=f"{target.css}:not(canvas)") if target.css and not selectors.tag else target

    def _click_options(self, step: Json) -> dict[str, str]:
        """Gives a click's button and modifiers. The Recorder notes a modifier as a keyDown step before the click."""
        verb, button, options = VERBS[_POINTING[step["type"]]], step.get("button") or "primary", {}
        if button != "primary":
            if button not in _BUTTONS or "button" not in verb.attribute_names:
                raise _Lost(f"a flow has no {verb.name} with the button {button}")
            options["button"] = _BUTTONS[button]
        if self._held:
            if "modifiers" not in verb.attribute_names:
                raise _Lost(f"a flow has no {verb.name} with {'+'.join(self._held)}")
            options["modifiers"] = modifier_list("+".join(self._held))
        return options

    def _change(self, step: Json, target: Target | None, *, may_be_a_select: bool) -> tuple[Step, str]:
        value: str = step["value"] and (self._passwords.get(self._number) or step["value"])
        if value and (name := self._vault.named(value)):
            return Step("fill", target, (template.reference(name),)), template.reference(name)
        if "fakepath" in value:
            raise _Lost("the Recorder does not keep which file was chosen; write an <upload>")
        self._refuse_secret(written := with_references(value, self._vault))
        self._typed.append(value)
        options = {"match": "value"} if may_be_a_select else {}  # the Recorder keeps an option's value, not its label
        return Step("fill", target, (self._parameteriser.text(written),), options), value

    def _press(self, step: Json) -> Step:
        try:
            key = key_name("+".join([*self._held, re.sub(r"^(?:Key|Digit)(.)$", lambda m: m[1].lower(), step["key"])]))
        except RefrainError:
            raise _Lost(f'a flow has no key "{shorten(step["key"], 30)}"') from None
        return Step("press", values=(key,))

    def _scroll(self, step: Json, target: Target | None) -> Step:
        x, y = (min(max(round(step.get(axis, 0)), 0), 9_999_999) for axis in "xy")
        if x or y:
            self._note("it scrolls one way from where it is, and not to a position")
            return Step("scroll", target, options={"direction": "down" if y else "right", "pixels": str(y or x)})
        return Step("scroll", target, options={"direction": "top"})

    def _expectations(self, step: Json, target: Target) -> list[Expect]:
        """There are at least N if the Nth is there, and at most N if the one after it is not."""
        operator, count, visible = step.get("operator") or ">=", step.get("count", 1), step.get("visible", True)
        properties = dict(step.get("properties", {}))
        key = next((key for key in ("innerText", "textContent") if key in properties), "")
        text = properties.pop(key, "")
        if properties or step.get("attributes") or (key and not (isinstance(text, str) and text.strip())):
            raise _Lost(f"a flow cannot check {', '.join([*properties, *step.get('attributes', ())]) or 'that text'}")
        bounds = [(count, False)] * (operator != "<=" and count > 0) + [(count + 1, True)] * (operator != ">=")
        if count not in range(100_000) or (text and count != 1) or (not visible and bounds != [(1, False)]):
            raise _Lost(f"a flow cannot check this of a count of elements ({operator} {count})")
        self._refuse_secret(text)
        said = Generaliser(self._parameteriser).literal(text) if text else ""
        if said and target.css and not template.names(said) and " || " not in target.css:
            target = saying(target, text)  # `text` alone would also hold for "Partly paid"
        elif said:
            self._note("the element may say more than the text that is expected")
        return [
            Expect(text=said, target=target, gone=gone == visible)
            if nth == 1
            else Expect(target=replace(target, nth=str(int(nth))), gone=gone)
            for nth, gone in bounds
        ]

    def _navigate(self, step: Json) -> None:
        url, credentials = without_credentials(step["url"])
        try:
            url = full_url(url)
        except RefrainError:
            if not self.carried and url.startswith("chrome"):
                return self._note("the browser's own start page is not opened")
            raise _Lost(f"{shorten(url, 80)} is no web page") from None
        self._refuse_secret(written := with_references(url, self._vault))
        for name in template.names(written):
            self._origins.setdefault(name, set()).add(origin_of(url))
        if credentials:
            self._note("the password in its address was left out; replay with --http-credentials")
        written = self._parameteriser.url(written, self._typed)
        self._switch_tab(step)
        options = {"viewport": self._viewport} if self._viewport and not self.carried else {}
        return self._add(Step("goto" if self.carried else "open", values=(written,), options=options), None, url)

    def _set_viewport(self, step: Json) -> None:
        size = f"{round(step['width'])}x{round(step['height'])}"
        if self.carried or not re.fullmatch(grammar.SHAPES["viewport"].pattern, size):
            self._note(f"the window keeps its size, and does not become {size}")
        else:
            self._viewport = size

    def _switch_tab(self, step: Json) -> None:
        if (number := self._places.enter(step)) is None:
            raise _Lost("it goes back to one of several tabs, and the Recorder does not say which; write a <tab>")
        if number and self.carried:
            self._add(Step("tab", values=(str(number),)), None, str(number))

    def _expect_arrivals(self, step: Json) -> None:
        """Has the last step expect each asserted navigation. The Recorder may note one on the release of a key."""
        for url in (event.get("url", "") for event in step.get("assertedEvents", ())):
            if not self.carried or (step["type"] == "navigate" and url in ("", step["url"])):
                continue
            last = self.carried[-1]
            is_at_the_top = not step.get("frame") and (step.get("target") or "main") == "main"
            is_plain = re.match(r"https?://[^/\[\]]+/", url) and not self._vault.holds(url.partition("?")[0])
            if not (is_at_the_top and is_plain) or step["type"] == "navigate" or last.step.has(Trait.CHECKS):
                self._note("where it leads is not checked")
                continue
            typed = {f"typed_{at}": value for at, value in enumerate(self._typed)}
            address = Generaliser(Parameteriser(typed | dict(self.params))).address(
                self._vault.mask(url), made_from=typed
            )
            # Of several navigations in a row, only the last leaves its address.
            self.carried[-1] = replace(last, step=replace(last.step, expects=(Expect(url=address),)))

    def _selectors(self, step: Json) -> Selectors:
        selectors = read_selectors(step["selectors"], self._places.frame_link(step))
        is_field = selectors.tag in _FIELD_TAGS or place_of(step) in self._fields
        return selectors.without_text() if is_field and step["type"] != "waitForElement" else selectors

    def _target(self, selectors: Selectors) -> Target:
        if not (target := selectors.target(self._parameteriser)):
            raise _Lost("none of its selectors can be used")
        self._refuse_secret(" ".join([str(target), *(link.name + link.text for link in selectors.worded)]))
        for name, value in self.params.items():
            is_a_key = len(value) > 2 and re.search(r"\d", value)  # a word may be in a selector by chance
            if is_a_key and re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", target.css + target.xpath):
                raise _Lost(f'its selector has the value of "{name}", and would find that record whatever is given')
        return target

    def _refuse_secret(self, text: str) -> None:
        if self._vault.mask(text) != text:
            raise _Lost("it holds a secret among other text; write it with a reference to the secret")

    def _add(self, step: Step, selectors: Selectors | None, typed: str) -> None:
        timeout = f"{math.ceil(self._timeout)}s" if self._timeout > STEP_TIMEOUT else ""
        self.carried.append(ImportedStep(self._number, replace(step, timeout=timeout), selectors, typed))

    def _note(self, text: str) -> None:
        numbers = self._omitted.setdefault(text, [])
        numbers += [] if self._number in numbers[-1:] else [self._number]
