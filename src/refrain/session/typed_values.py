"""Decides what a typed text is in the flow: a literal, a parameter, or a secret."""

from __future__ import annotations

import json
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.flow.parameterise import names_for
from refrain.flow.template import unused_name
from refrain.lexicon.text import snake_case
from refrain.recorder.recording import Recording
from refrain.targeting.element import Element
from refrain.vault import Secret, variable_for


class TypedValues:
    def __init__(self, recording: Recording, values: dict[str, Any]) -> None:
        """`values` is what `{{ name }}` can stand for. Readings and new secrets are added to it."""
        self._recording, self.values = recording, values
        self.given = {name: values[name] for name in (*recording.header.params, *recording.vault.secrets)}
        # Secrets that no write has accepted yet, with their fields: a second try at a password keeps its name.
        self._untried: dict[str, str] = {}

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
        """The template that the flow gets for this text. A password becomes a secret, which `notes` then tells."""
        value, vault, used = template.render(text, self.values), self._recording.vault, template.names(text)
        is_password = secret or "password" in element.traits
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

    def _new_secret(self, value: str, element: Element, notes: list[str]) -> str:
        recording, name = self._recording, self._name_for(value, element)
        public = f"{recording.journal.path.read_text(encoding='utf-8')} {json.dumps(vars(element), default=str)}"
        if not recording.add_secret(Secret(name, value), public):
            notes.append("This password is a word that the site shows anyway, so it is not masked elsewhere.")
        self.values[name] = self.given[name] = value
        notes.append(f'It is now the secret "{name}". A replay reads it from {variable_for(name)}.')
        return name

    def _name_for(self, value: str, element: Element) -> str:
        recording = self._recording
        labels = [
            *names_for(value, recording.header.params)[:1],
            element.field,
            element.name,
            element.near,
            "password",
        ]
        base = next(name for label in labels if template.is_name(name := snake_case(label)) and name.isascii())
        if base in recording.header.params and recording.header.params[base] != value:
            base += "_secret"
        retried = {name for name, path in self._untried.items() if path == (element.field or element.name)}
        name = unused_name(base, self.values.keys() - recording.header.params.keys() - retried)
        self._untried[name] = element.field or element.name
        return name
