"""A flow's target with the run's values put in."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.flow.model import EVIDENCE_PATTERNS, Effect, Evidence, Target
from refrain.flow.pattern import Leeway, Pattern
from refrain.flow.selectors import render_selector

_TEXTS = ("name", "near", "row", "column", "section")
_SELECTORS = ("css", "xpath")


@dataclass(frozen=True)
class BoundTarget:
    target: Target
    evidence: Evidence | None = None
    patterns: dict[str, Pattern] = field(default_factory=dict)  # the evidence's texts that can veto a candidate
    given: frozenset[str] = frozenset()  # the attributes that hold a value of this run
    name_values: tuple[str, ...] = ()  # the values of this run that are in its name
    effect: Effect | None = None  # of its step

    @classmethod
    def bind(
        cls, target: Target, evidence: Evidence | None, values: template.Values, effect: Effect | None = None
    ) -> BoundTarget:
        texts = {name: template.render(getattr(target, name), values) for name in _TEXTS}
        selectors = {kind: render_selector(kind, getattr(target, kind), values) for kind in _SELECTORS}
        in_selectors = [(kind, text) for kind in _SELECTORS for text in _values_in(getattr(target, kind), values)]
        for name, text in (*texts.items(), *in_selectors):
            if getattr(target, name) and not text.strip():
                fault = "has an empty value" if name in _SELECTORS else "is empty"
                message = f'{name}="{getattr(target, name)}" {fault}, so it would fit anything.'
                raise RefrainError(Code.INVALID_INPUT, message, "Give it a value.")
        patterns = {
            name: _pattern(name, text, values) for name in EVIDENCE_PATTERNS if (text := getattr(evidence, name, ""))
        }
        given = frozenset(name for name in (*_TEXTS, *_SELECTORS) if template.names(getattr(target, name)))
        name_values = Pattern.render(target.name, values).values
        return cls(replace(target, **texts, **selectors), evidence, patterns, given, name_values, effect)

    @property
    def irreversible(self) -> bool:
        return self.effect is Effect.IRREVERSIBLE

    @property
    def traits(self) -> list[str]:
        """Those of its evidence. `recorder/passes/targets.py` lists them."""
        return self.evidence.traits.split() if self.evidence else []

    def has(self, trait: str) -> bool:
        return trait in self.traits

    def __str__(self) -> str:
        return str(self.target)


def _pattern(name: str, written: str, values: template.Values) -> Pattern:
    """A page may title a record otherwise than it was asked for, as "Scrap two" for scrap_two."""
    pattern = Pattern.render(written, values)
    is_a_title = name in ("about", "heading", "section", "dialog", "asks") and bool(pattern.values)
    return replace(pattern, leeway=Leeway.SPELLING) if is_a_title else pattern


def _values_in(written: str, values: template.Values) -> list[str]:
    return [text for part, text in template.evaluated(written, values) if isinstance(part, template.Expression)]
