"""Knows signing in by its shape, in any language: it proves who you are, and makes no record."""

from __future__ import annotations

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from refrain.acting.context import StepContext
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.surfaces.observation import Observation
from refrain.targeting.element import Element

_MOST_FIELDS = 3  # besides the password: a user, and perhaps a company and a code


def makes_an_account(label: str, lexicon: Lexicon) -> bool:
    """Adding a user and changing a password have password fields too."""
    return any(lexicon.find(kind, label) for kind in ("creates", "changes"))


def has_its_shape(submit: Element | None, passwords: int, others: Collection[str], lexicon: Lexicon) -> bool:
    """Whether a form is a sign-in's, given how many passwords were typed into it, and which `others`.

    A form that asks for the password again, to sign or to confirm, has a record or a text in it.
    """
    label = (submit.submits or submit.name) if submit else ""
    if submit is None or passwords != 1 or len(others) > _MOST_FIELDS or makes_an_account(label, lexicon):
        return False
    kinds = [each.kind for each in submit.inputs]
    has_a_text = "lines" in kinds or any(lexicon.find("message_fields", each.label) for each in submit.inputs)
    if lexicon.is_exactly("sign_in", label):  # the other fields may be those of a second form, for signing up
        return True
    is_small = len(kinds) <= _MOST_FIELDS + 1 and [each for each in kinds if "password" in each] in ([], ["password"])
    is_about_a_record = bool(re.search(r"/\d+(/|$)", urlsplit(submit.page.url).path))
    return is_small and not (has_a_text or is_about_a_record or any(len(each.split()) > 2 for each in others))


class SignIn:
    """Follows a run's first steps, to find the sign-in of a flow that has no <setup>."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._typed: dict[str, str] = {}  # by field
        self._passwords: set[str] = set()
        self._has_a_code = self._has_signed_in = self._has_written = False
        self.is_under_way = False  # the current step sends a user's name, a password or a one-time code
        self.may_have_failed = False  # the page still asked for a password, and no step has worked since

    def start_step(self) -> None:
        self.is_under_way = False

    def admit(self, context: StepContext, *, is_risky: bool) -> bool:
        """Notes a step that is about to be taken. Returns whether it is part of signing in."""
        action, element = context.action, context.element
        if element and action.has(Trait.TYPES) and "password" in element.traits:
            self._passwords.add(element.path)
        elif element and action.has(Trait.TYPES):
            self._typed[element.path] = action.values[0]
            self._has_a_code = self._has_signed_in and bool(action.secrets)
        submits = action.has(Trait.SUBMITS) and context.key in ("", "Enter")
        is_named_otherwise = submits and makes_an_account(context.label(self._lexicon), self._lexicon)
        if action.in_setup:
            # The recorder of format 1 took any form with a password and the word "login" for a sign-in.
            is_mistaken = action.is_recorded and not action.recorded and bool(self._passwords) and is_named_otherwise
            self.is_under_way = submits and not is_mistaken
            return not is_mistaken
        may_be_one = submits and not (is_risky or is_named_otherwise or action.is_last or action.recorded)
        self.is_under_way = may_be_one and not self._has_written and self._fits(context)
        return self.is_under_way

    def note_result(self, observation: Observation | None, *, worked: bool, wrote: bool) -> None:
        if not self.is_under_way:
            self._has_written |= wrote
            self.may_have_failed &= not worked or bool(observation and observation.asks_password) or not observation
        elif self._passwords or self._has_a_code:
            self.may_have_failed = not worked or bool(observation and observation.asks_password)
            if not self.may_have_failed:
                self._has_signed_in, self._has_a_code = True, False
                self._typed.clear()
                self._passwords.clear()

    def _fits(self, context: StepContext) -> bool:
        if self._has_signed_in:
            return self._has_a_code and len(self._typed) == 1 and not self._passwords
        if not self._passwords:  # a site may ask for the user's name on a page of its own
            return context.action.precedes_secret and len(self._typed) == 1
        fits = has_its_shape(context.element, len(self._passwords), self._typed.values(), self._lexicon)
        return fits and not self.may_have_failed
