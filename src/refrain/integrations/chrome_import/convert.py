"""Converts a Recorder's steps into a flow's, and names each step that has no counterpart."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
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
from refrain.integrations.chrome_import.schema import Json
from refrain.integrations.chrome_import.secrets import secret_typed, tokens_in, with_references
from refrain.integrations.chrome_import.selectors import Selectors, read_selectors
from refrain.lexicon import load_lexicon
from refrain.lexicon.text import shorten
from refrain.session.options import without_credentials
from refrain.settings import STEP_TIMEOUT
from refrain.vault import Secret, Vault, variable_for

_MODIFIERS = ("Control", "Alt", "Shift", "Meta")
_POINTING = {"click": "click", "doubleClick": "dblclick", "hover": "hover"}
_BUTTONS = {"auxiliary": "middle", "secondary": "right"}  # a flow has no "back" or "forward" button
_WITH_SELECTORS = (*_POINTING, "change", "scroll", "waitForElement")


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
        self.notes: list[str] = []
        self._parameteriser, self._vault = Parameteriser(params), Vault()
        self._viewport, self._tabs, self._tab = "", ["main"], "main"
        self._origins: dict[str, set[str]] = {}  # of the addresses that hold each secret
        self._held: list[str] = []
        self._typed: list[str] = []
        steps: list[Json] = recording["steps"]
        self._find_secrets(steps)
        for number, (step, following) in enumerate(zip(steps, [*steps[1:], {}], strict=False), 1):
            self._number, self._timeout = number, (step.get("timeout") or recording.get("timeout", 0)) / 1000
            try:
                # The Recorder notes a field's value at each pause in typing; only the last is the job's.
                if not (step["type"] == following.get("type") == "change" and _same_place(step, following)):
                    self._convert(step)
            except _Lost as why:
                said = f"step {number} ({shorten(step['type'], 40)}) was not carried over: {why}"
                self.lost.append((len(self.carried), self._vault.mask(said)))
        if not self.carried:
            hint = "Record it again from its first page, or add a navigate step at its start."
            raise RefrainError(Code.INVALID_INPUT, "The recording opens no web page.", hint)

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
        for typing in _typings(steps):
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
                self.notes.append(f"{what} became the secret {name}; a replay reads it from {variable_for(name)}.")
        for name, value in self.secrets.items():
            self._vault.add(Secret(name, value), mask_credentials(str([step.get("url") for step in steps])))
        for name in (name for name, value in self.params.items() if self._vault.holds(value)):
            message = f"--set {name} has a password of the recording, which the flow would show."
            raise RefrainError(Code.INVALID_INPUT, message, f"Give it as --secret {name}, or leave it out.")

    def _convert(self, step: Json) -> None:
        match kind := step["type"]:
            case "setViewport":
                return self._set_viewport(step)
            case "keyUp":
                self._held = [key for key in self._held if not step["key"].startswith(key)]
                return None
            case "keyDown" if modifier := next(filter(step["key"].startswith, _MODIFIERS), ""):
                self._held = list(dict.fromkeys([*self._held, modifier]))
                return None
            case "emulateNetworkConditions":
                return self._note("the network is not slowed down")
            case "close":
                return self._note("the tab is left open")
            case "navigate":
                return self._navigate(step)
            case "waitForExpression":
                raise _Lost(f"a flow waits for what shows, not for the script {shorten(step['expression'], 200)}")
            case "customStep":
                raise _Lost(f'"{shorten(step["name"], 80)}" is known only to the extension that made it')
        if not self.carried:
            raise _Lost("no page is open yet")
        self._switch_tab(step)
        selectors = read_selectors(step["selectors"]) if "selectors" in step and kind in _WITH_SELECTORS else None
        made, typed = self._step(step, self._target(selectors) if selectors else None)
        expects = made.expects if made.has(Trait.CHECKS) else (*made.expects, *self._arrivals(step))
        return self._add(replace(made, expects=expects), selectors, typed)

    def _step(self, step: Json, target: Target | None) -> tuple[Step, str]:
        match kind := step["type"]:
            case "click" | "doubleClick" | "hover":
                options = {} if kind == "hover" else self._click_options(step)
                if target and re.search(r"(?i)\bcanvas\b", target.css + target.xpath):
                    raise _Lost("it is the place on the canvas that counts, and a flow clicks elements")
                return Step(_POINTING[kind], target, options=options), ""
            case "change":
                return self._change(step, target)
            case "keyDown":
                press = self._press(step)
                return press, press.values[0]
            case "scroll":
                return self._scroll(step, target), ""
            case "waitForElement":
                return self._wait(step, target), ""
        raise _Lost("Refrain does not know this type")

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

    def _change(self, step: Json, target: Target | None) -> tuple[Step, str]:
        value: str = step["value"] and (self._passwords.get(self._number) or step["value"])
        if value and (name := self._vault.named(value)):
            return Step("fill", target, (template.reference(name),)), template.reference(name)
        if "fakepath" in value:
            raise _Lost("the Recorder does not keep which file was chosen; write an <upload>")
        self._refuse_secret(written := with_references(value, self._vault))
        self._typed.append(value)
        return Step("fill", target, (self._parameteriser.text(written),)), value

    def _press(self, step: Json) -> Step:
        try:
            key = key_name("+".join([*self._held, re.sub(r"^(?:Key|Digit)(.)$", lambda m: m[1].lower(), step["key"])]))
        except RefrainError:
            raise _Lost(f'a flow has no key "{shorten(step["key"], 30)}"') from None
        return Step("press", values=(key,))

    def _scroll(self, step: Json, target: Target | None) -> Step:
        x, y = (min(max(round(step.get(axis, 0)), 0), 9_999_999) for axis in "xy")
        if x or y:
            self._note(f"it scrolls by {y or x} pixels from where it is, and not to ({x}, {y})")
            return Step("scroll", target, options={"direction": "down" if y else "right", "pixels": str(y or x)})
        return Step("scroll", target, options={"direction": "top"})

    def _wait(self, step: Json, target: Target | None) -> Step:
        operator, count, visible = step.get("operator") or ">=", step.get("count", 1), step.get("visible", True)
        properties = dict(step.get("properties", {}))
        text = properties.pop("innerText", None) or properties.pop("textContent", "")
        if properties or step.get("attributes") or not isinstance(text, str):
            raise _Lost(f"a flow cannot check {', '.join([*properties, *step.get('attributes', ())]) or 'that text'}")
        if (operator, count) not in ((">=", 1), ("==", 1), ("==", 0), ("<=", 0)):
            raise _Lost(f"a flow cannot count elements ({operator} {count})")
        self._refuse_secret(text)
        said = Generaliser(self._parameteriser).literal(text) if text.strip() else ""
        return Step("expect", expects=(Expect(text=said, target=target, gone=bool(count) != visible),))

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
        if self.carried:
            self._switch_tab(step)
        options = {"viewport": self._viewport} if self._viewport and not self.carried else {}
        return self._add(Step("goto" if self.carried else "open", values=(written,), options=options), None, url)

    def _set_viewport(self, step: Json) -> None:
        size = f"{round(step['width'])}x{round(step['height'])}"
        if self.carried or not re.fullmatch(grammar.SHAPES["viewport"].pattern, size):
            self._note(f"the window keeps its size, and does not become {size}")
        else:
            self._viewport = size
        if step["isMobile"] or step["hasTouch"]:
            self._note("no phone or touch screen is emulated")

    def _switch_tab(self, step: Json) -> None:
        """Adds a step for a return to the first tab. A flow follows new tabs, and enters frames, by itself."""
        tab = step.get("target") or "main"
        if tab != self._tab and tab == "main":
            self._add(Step("tab", values=("1",)), None, "1")
        elif tab != self._tab and tab in self._tabs:
            self._note(f"if {shorten(tab, 80)} is a tab that was open before, add a <tab> to go back to it")
        self._tabs.append(tab)
        self._tab = tab

    def _arrivals(self, step: Json) -> Iterator[Expect]:
        if step.get("frame") or (step.get("target") or "main") != "main":
            return  # the address may be a frame's
        for event in step.get("assertedEvents", ()):
            if re.match(r"https?://[^/\[\]]+/", url := event.get("url", "")) and not self._vault.holds(
                url.partition("?")[0]
            ):
                typed = {f"typed_{at}": value for at, value in enumerate(self._typed)}
                yield Expect(
                    url=Generaliser(Parameteriser(typed | dict(self.params))).address(
                        self._vault.mask(url), made_from=typed
                    )
                )

    def _target(self, selectors: Selectors) -> Target:
        if not (target := selectors.target()):
            raise _Lost("none of its selectors can be used")
        self._refuse_secret(str(target))
        return replace(target, name=template.join(self._parameteriser.label(target.name)) if target.name else "")

    def _refuse_secret(self, text: str) -> None:
        if self._vault.mask(text) != text:
            raise _Lost("it holds a secret among other text; write it with a reference to the secret")

    def _add(self, step: Step, selectors: Selectors | None, typed: str) -> None:
        timeout = f"{round(self._timeout)}s" if self._timeout > STEP_TIMEOUT else ""
        self.carried.append(ImportedStep(self._number, replace(step, timeout=timeout), selectors, typed))

    def _note(self, text: str) -> None:
        self.notes.append(self._vault.mask(f"step {self._number}: {text}."))


def _typings(steps: list[Json]) -> Iterator[dict[int, Json]]:
    """Groups the `change` steps, by their numbers, into unbroken spells of typing in one field."""
    typing: dict[int, Json] = {}
    for number, step in enumerate(steps, 1):
        is_key = step["type"] == "keyUp" or (step["type"] == "keyDown" and not step["key"].endswith(("Enter", "Tab")))
        if typing and not (is_key or _same_place(step, next(iter(typing.values())))):
            yield typing
            typing = {}
        if step["type"] == "change":
            typing[number] = step
    if typing:
        yield typing


def _same_place(step: Json, other: Json) -> bool:
    return all(step.get(key) == other.get(key) for key in ("selectors", "target", "frame"))
