"""Knows signing in by its shape, in any language: it proves who you are, and makes no record."""

from __future__ import annotations

from refrain.acting.context import StepContext
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.surfaces.observation import Observation
from refrain.targeting.element import Element

MOST_FIELDS = 3  # besides the password: a user, and perhaps a company and a code


def makes_an_account(label: str, lexicon: Lexicon) -> bool:
    """Adding a user and changing a password have password fields too. Words can only speak against a sign-in."""
    return any(lexicon.find(kind, label) for kind in ("creates", "changes"))


def has_more_than_a_sign_in(element: Element | None) -> bool:
    """Whether its form has a second password, a new one, or more fields than signing in takes."""
    inputs = element.inputs if element else ()
    passwords = [each.kind for each in inputs if each.kind.endswith("password")]
    return passwords not in ([], ["password"]) or len(inputs) > MOST_FIELDS + 1


class SignIn:
    """Follows a run's first steps, to find the sign-in of a flow that has no <setup>."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._fields: set[str] = set()
        self._passwords: set[str] = set()
        self._has_a_code = self._has_signed_in = self._has_written = False
        self.is_under_way = False  # the current step sends a user's name, a password or a one-time code
        self.may_have_failed = False  # the page still asked for a password, and no step has worked since

    def start_step(self) -> None:
        self.is_under_way = False

    def admit(self, context: StepContext, *, is_risky: bool) -> bool:
        """Notes a step that is about to be taken. Returns whether it is part of signing in."""
        action, element = context.action, context.element
        if element and action.has(Trait.TYPES):
            (self._passwords if "password" in element.traits else self._fields).add(element.path)
            self._has_a_code = self._has_signed_in and bool(action.secrets) and "password" not in element.traits
        submits = action.has(Trait.SUBMITS) and context.key in ("", "Enter")
        is_named_otherwise = submits and makes_an_account(context.label(self._lexicon), self._lexicon)
        if action.in_setup:
            # The recorder of format 1 took any form with a password and the word "login" for a sign-in.
            is_mistaken = action.is_recorded and not action.recorded and bool(self._passwords) and is_named_otherwise
            self.is_under_way = submits and not is_mistaken
            return not is_mistaken
        may_be_one = submits and not (is_risky or is_named_otherwise or action.is_last or action.recorded)
        self.is_under_way = may_be_one and not self._has_written and self._has_its_shape(context)
        return self.is_under_way

    def note_result(self, observation: Observation | None, *, worked: bool, wrote: bool) -> None:
        if not self.is_under_way:
            self._has_written |= wrote
            self.may_have_failed &= not worked or bool(observation and observation.asks_password) or not observation
        elif self._passwords or self._has_a_code:
            self.may_have_failed = not worked or bool(observation and observation.asks_password)
            if not self.may_have_failed:
                self._has_signed_in, self._has_a_code = True, False
                self._fields.clear()
                self._passwords.clear()

    def _has_its_shape(self, context: StepContext) -> bool:
        if self._has_signed_in:
            return self._has_a_code and len(self._fields) == 1 and not self._passwords
        if not self._passwords:  # a site may ask for the user's name on a page of its own
            return context.action.precedes_secret and len(self._fields) == 1
        is_small = len(self._fields) <= MOST_FIELDS and not has_more_than_a_sign_in(context.element)
        return len(self._passwords) == 1 and is_small and not self.may_have_failed
