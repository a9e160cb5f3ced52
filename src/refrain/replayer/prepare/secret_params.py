"""Knows which of a flow's parameters are secret, as the password column of a batch that adds users is."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from refrain.credentials import could_be_a_password, credentials_in, is_secret_key, mask_credentials, mask_of
from refrain.flow import template
from refrain.flow.model import Step
from refrain.flow.params import truth_of
from refrain.flow.seal import evidence_for
from refrain.flow.verbs import Kind, Trait
from refrain.flow.writer import write_flow
from refrain.lexicon.secrets import names_a_secret
from refrain.replayer.prepare.program import Program
from refrain.targeting.element import Element
from refrain.targeting.secret_fields import is_for_a_secret, reads_as_secret
from refrain.vault import Secret, Vault


class SecretParams:
    """Most of it is known from the flow. A target with no evidence may turn out to be a password field, so what
    is typed there stays masked until its field is seen, if it looks like a password."""

    def __init__(self, program: Program, vault: Vault) -> None:
        self._program, self._vault = program, vault
        self._is_named = functools.cache(lambda name: names_a_secret(name, program.lexicon))
        self._params = {param.name for param in program.flow.params}
        self._secret: set[str] = set()
        self._unseen: set[str] = set()
        for planned in program.steps:
            self._read(planned.step)

    def is_secret(self, name: str) -> bool:
        """Whether a parameter or a column is known to be. A run may still find that it is."""
        return name in self._secret or self._is_named(name)

    def may_be_secret(self, name: str, text: str) -> bool:
        return self.is_secret(name) or (name in self._unseen and could_be_a_password(text))

    def shown(self, texts: Mapping[str, str]) -> dict[str, str]:
        """Gives the values of parameters or columns as a record or a message may have them."""
        return {
            name: mask_of(name) if text and self.may_be_secret(name, text) else mask_credentials(text)
            for name, text in texts.items()
        }

    def is_unseen(self, name: str) -> bool:
        """Whether it is typed into a field of which nothing is known yet."""
        return name in self._unseen and name not in self._secret

    def hide(self, values: Mapping[str, Any]) -> None:
        """Has the vault mask the secrets among a run's or a row's values, wherever they turn up."""
        for name, text in values.items():
            if isinstance(text, str) and name not in self._vault.secrets and self.may_be_secret(name, text):
                # One that was read, or is only suspected, stays in outputs. So does the Yes of a column "pass".
                is_given = name in self._params and self.is_secret(name) and truth_of(text) is None
                self._vault.hide(Secret(name, text), self._public_text, in_outputs=is_given)
            elif isinstance(text, str) and name in self._params:
                for each in credentials_in(text):  # as the password in a database's address
                    self._vault.hide(Secret(name, each.value_in(text)), self._public_text, in_outputs=True)

    def see_field(self, step: Step, field: Element, values: Mapping[str, Any]) -> None:
        """Takes in what the field that a step types into has turned out to be."""
        if not step.has(Trait.TYPES):
            return
        names = template.names(step.values[0])
        if names & self._vault.secrets.keys() or not names <= values.keys():
            return
        typed = template.render(step.values[0], values)
        if is_for_a_secret(field, typed, self._program.lexicon):
            self._typed_as_secret(step.values[0])
            self.hide({name: str(values[name]) for name in names})
            self._vault.hide(Secret("password", typed), self._public_text)
            return
        for name in names & self._unseen:
            if not self._is_typed_again(name, step):
                self._unseen.remove(name)
                if not self.is_secret(name):
                    self._vault.reveal(str(values[name]))

    def _read(self, step: Step) -> None:
        for name, text in step.options.items():
            if name.endswith("password"):
                self._typed_as_secret(text)
        if step.value_kind in (Kind.URL, Kind.JSON):
            self._secret.update(name for text in step.values for name in _in_address(text))
        if not (step.has(Trait.TYPES) and step.target):
            return
        evidence = evidence_for(self._program.flow, step.target)
        if reads_as_secret(step.target, evidence, step.values[0], self._program.lexicon):
            self._typed_as_secret(step.values[0])
        elif evidence is None:
            self._unseen |= template.names(step.values[0])

    def _typed_as_secret(self, written: str) -> None:
        """A password that is made of several values, such as a name and a year, makes none of them secret."""
        names = template.names(written) - self._vault.secrets.keys()
        if len(names) == 1:
            self._secret |= names
        elif not template.names(written) and not credentials_in(written):
            self._vault.hide(Secret("password", template.render(written, {})), self._public_text)

    def _is_typed_again(self, name: str, step: Step) -> bool:
        later = self._program.steps[self._program.planned(step).number :]
        return any(each.step.has(Trait.TYPES) and name in template.names(each.step.values[0]) for each in later)

    @functools.cached_property
    def _public_text(self) -> str:
        """The flow's words, without what it types."""
        return re.sub(r' (?:value|default|example|\S*password)="[^"]*"', "", write_flow(self._program.flow).decode())


def _in_address(written: str) -> Iterator[str]:
    parts = template.split(written)
    for before, part in itertools.pairwise(parts):
        key = re.search(r"[?&#;]([\w.-]+)=$", before) if isinstance(before, str) else None
        if key and is_secret_key(key[1]):
            yield from template.names(str(part))
