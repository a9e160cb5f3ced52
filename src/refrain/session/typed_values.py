"""Decides what a typed text is in the flow: a literal, a parameter, or a secret."""

from __future__ import annotations

import json
import re
from typing import Any

from refrain.credentials import credentials_in, is_secret_key
from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.flow.parameterise import names_for
from refrain.flow.template import unused_name
from refrain.flow.verbs import Kind
from refrain.lexicon import load_lexicon
from refrain.lexicon.text import snake_case
from refrain.recorder.entry import Entry
from refrain.recorder.recording import Recording
from refrain.targeting.element import Element
from refrain.targeting.secret_fields import is_for_a_secret, shows_a_secret
from refrain.vault import Secret

_JSON_TEXT = re.compile(r'"([\w-]+)":\s*"([^"\\]{6,})"')  # a key and its text
_A_NAME = re.compile(r"\{\{ *[A-Za-z_]\w* *\}\}")


class TypedValues:
    def __init__(self, recording: Recording, values: dict[str, Any]) -> None:
        """`values` is what `{{ name }}` can stand for. Readings and new secrets are added to it."""
        self._recording, self.values = recording, values
        self.given = {name: values[name] for name in (*recording.header.params, *recording.vault.secrets)}
        # Secrets that no write has accepted yet, with their fields: a second try at a password keeps its name.
        self._untried: dict[str, str] = {}
        self._lexicon = load_lexicon()
        self._readings: list[str] = []
        recording.before_adding = self._find_credentials

    def add(self, params: dict[str, str], values: dict[str, Any], declared: set[str]) -> None:
        """Takes in the values of an `open` that joins the recording. `declared` names the secrets from before it."""
        recording = self._recording
        recording.add_params(params)
        for name in recording.vault.secrets.keys() - declared:
            recording.declare_secret(name)
        self.values.update(values)
        self.given.update({name: values[name] for name in (*params, *recording.vault.secrets)})

    def accepted(self) -> None:
        """A write has gone through, so the passwords typed so far were right."""
        self._untried.clear()

    def unread(self, element: Element) -> str:
        """Declares a secret for a password that a person typed where it cannot be read. Returns its template."""
        self._recording.declare_secret(name := self._name_for("", element))
        return template.reference(name)

    def typed(self, text: str, element: Element, notes: list[str], *, secret: bool) -> str:
        """The template that the flow gets for this text. A password or key becomes a secret, as `notes` tells."""
        value, vault, used = template.render(text, self.values), self._recording.vault, template.names(text)
        is_password = secret or "password" in element.traits
        if is_password and not (secret or used) and _A_NAME.fullmatch(value):  # it would count as a failed sign-in
            hint = "Declare the secret with `open --secret NAME`, or give the password itself with --stdin."
            raise RefrainError(Code.INVALID_INPUT, "The name in the braces is not declared, so it has no value.", hint)
        # The flow that a hand-over repairs has declared its parameters, so none of them can become a secret.
        may_stay = not is_password or bool(self._recording.header.source)
        if may_stay and value.strip() and (is_password or self._is_credential(value, element)):
            is_password = not self._hide_if_supplied(value, used)
        if not used and (name := vault.named(value)) and (is_password or vault.holds(value)):
            return template.reference(name)
        if is_password and value and not used & (self.values.keys() - self._recording.header.params.keys()):
            return template.reference(self._new_secret(value, element, notes))
        labels = (element.name, element.field, element.html_id, element.near)
        if not used and value and len(names := names_for(value, self._recording.header.params, labels)) > 1:
            message = f"{' and '.join(names)} both have this value, so it is not clear which one goes here."
            raise RefrainError(
                Code.INVALID_INPUT, message, f"Type '{template.reference(names[0])}' instead of the value."
            )
        return text

    def _is_credential(self, value: str, element: Element) -> bool:
        has_the_shape = any(each.value_in(value) == value.strip() for each in credentials_in(value))
        return has_the_shape or is_for_a_secret(element, value, self._lexicon)

    def _is_a_key(self, value: str, element: Element) -> bool:
        is_password = "password" in element.traits or self._lexicon.find("passwords", element.name)
        return not is_password and self._is_credential(value, element)

    def _hide_if_supplied(self, value: str, used: set[str]) -> bool:
        """Says whether a replay gets this value as a parameter, or reads it. Then it is only masked."""
        recording, params = self._recording, self._recording.header.params
        if used & recording.vault.secrets.keys() or recording.vault.named(value):
            return bool(used)
        if names := names_for(value, params) or sorted(used & params.keys() if len(used) == 1 else ()):
            recording.hide(Secret(names[0], params[names[0]]))
        elif used or any(value in text for text in (*self._readings, *params.values())):
            if not recording.vault.knows(value):  # a reading is cut only at something with a digit, as this mask has
                recording.hide(Secret(recording.vault.unused_name("token_1", self.values), value))
        else:
            return False
        return True

    def _find_credentials(self, entry: Entry) -> None:
        """Learns the keys and tokens that stand in a step, so that each has a mask of its own in the journal."""
        step, vault = entry.step, self._recording.vault
        for text in (*step.values, template.escape(entry.row)) if step.value_kind is not Kind.PATH else ():
            literal = "".join(map(self._spelled, template.split(text)))
            for each in credentials_in(literal):
                self._take_in(each.name, each.value_in(literal), for_a_tool=step.verb == "call")
            for key, value in _JSON_TEXT.findall(literal) if step.value_kind is Kind.JSON else ():
                if is_secret_key(key):
                    self._take_in(snake_case(key), value, for_a_tool=True)
        self._readings += [entry.read] if entry.read else []
        element = entry.element or Element()
        shown = [entry.read, element.name, element.near, *element.sections, *(cell.text for cell in element.cells)]
        shown += [element.href, entry.observation.url_before, entry.observation.page.url]
        found = [(each.name, each.value_in(text)) for text in shown for each in credentials_in(text)]
        found += [("shown", element.value)] if shows_a_secret(element, self._lexicon) else []
        for name, value in found:
            if not vault.knows(value):
                vault.hide(Secret(vault.unused_name(f"{name}_1", self.values), value))

    def _spelled(self, part: template.Part) -> str:
        return part if isinstance(part, str) else str(self.values.get(part.source, part))

    def _take_in(self, base: str, value: str, *, for_a_tool: bool) -> None:
        recording = self._recording
        if recording.vault.named(value) or self._hide_if_supplied(value, set()):
            return
        name = recording.vault.unused_name(base if template.is_name(base) else "token", self.values)
        if for_a_tool:  # which is given no <secret>
            recording.vault.hide(Secret(name, value))
            recording.add_params({name: value})
            recording.journal.mask_again()
        else:
            recording.add_secret(Secret(name, value), "")
        self.values[name] = self.given[name] = value

    def _new_secret(self, value: str, element: Element, notes: list[str]) -> str:
        recording, name = self._recording, self._name_for(value, element)
        public = f"{recording.journal.path.read_text(encoding='utf-8')} {json.dumps(vars(element), default=str)}"
        if not recording.add_secret(Secret(name, value), public):
            notes.append("This password is a word that the site shows anyway, so it is not masked elsewhere.")
        self.values[name] = self.given[name] = value
        notes.append(f'It is now the secret "{name}".')
        return name

    def _name_for(self, value: str, element: Element) -> str:
        recording = self._recording
        labels = [
            *names_for(value, recording.header.params)[:1],
            element.field,
            element.name,
            element.near,
            "api_key" if self._is_a_key(value, element) else "password",
        ]
        base = next(name for label in labels if template.is_name(name := snake_case(label)) and name.isascii())
        if base in recording.header.params and recording.header.params[base] != value:
            base += "_secret"
        retried = {name for name, path in self._untried.items() if path == (element.field or element.name)}
        name = unused_name(base, self.values.keys() - recording.header.params.keys() - retried)
        self._untried[name] = element.field or element.name
        return name
