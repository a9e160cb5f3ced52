"""Says what can vouch for a new label that the lexicon does not know to mean the same as the old one."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from refrain.flow.model import Effect
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import Relation
from refrain.lexicon.text import same_label
from refrain.lexicon.volatile import looks_generated
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import FIELDS, Element
from refrain.targeting.similarity import Likeness, address_key


@dataclass(frozen=True)
class Relabelled:
    """A candidate with another label. That label is never the opposite, and has no other number."""

    bound: BoundTarget
    element: Element
    label: str
    relation: Relation
    found: Likeness
    lexicon: Lexicon

    @property
    def only_reads(self) -> bool:
        """Says whether the step only read, and the new label gives no reason to think that it now does more."""
        find, then = self.lexicon.find, self.bound.target.name
        acts = any(find(kind, self.label) not in ("", find(kind, then)) for kind in ("irreversible", "changes"))
        return self.bound.effect in (None, Effect.READ) and self.element.row_kind != "table" and not acts


Voucher = Callable[[Relabelled], bool]


def has_identifier(element: Element, found: Likeness, kinds: tuple[str, ...] = ("test_id", "field", "html_id")) -> bool:
    """Says whether it has the recorded test id, field name or id, and that is more than a position."""
    names = [getattr(element, kind) for kind in kinds if found.get(kind) == 1]
    return any(not looks_generated(name) and not re.search(r"\d\W*$|\[\]$", name) for name in names)


def has_address(element: Element, found: Likeness) -> bool:
    """Says whether it leads to the recorded address. A small number there may be no more than a row's position."""
    is_the_address = found.get("href") == 1 and not element.href.startswith("#")
    return is_the_address and not re.search(r"(?<!\d)\d{1,3}(?!\d)", address_key(element.href))


def _by_address(new: Relabelled) -> bool:
    """A plain link does what its address says. Its label may gain or lose any words, or take unknown ones."""
    if "wired" in new.element.traits or not has_address(new.element, new.found):
        return False
    then, now = (set(new.lexicon.meanings.senses(label)) for label in (new.bound.target.name, new.label))
    return new.only_reads and (not new.relation.is_a_veto or then < now or now < then)


def _by_identifier(new: Relabelled) -> bool:
    """Something to press has kept its id, and its label has only gained or lost words."""
    is_partial = new.relation is Relation.PARTIAL and new.element.role in ("button", "link", "menuitem", "tab")
    return is_partial and has_identifier(new.element, new.found) and new.only_reads


def _by_field(new: Relabelled) -> bool:
    """A field has kept its name in the form, and either is now called by it or was labelled only by a placeholder."""
    element, evidence = new.element, new.bound.evidence
    if new.found.get("field") != 1 or new.relation.is_a_veto or evidence is None:
        return False
    is_called_so = new.lexicon.meanings.compare(element.field.replace("_", " "), new.label) is Relation.SAME
    had_an_example = element.role in FIELDS and same_label(evidence.hint, new.bound.target.name)
    if (had_an_example or "radios" in element.traits) and has_identifier(element, new.found, ("field",)):
        return True
    return is_called_so and new.relation is Relation.UNRELATED


VOUCHERS: Mapping[str, Voucher] = {"address": _by_address, "id": _by_identifier, "field": _by_field}
