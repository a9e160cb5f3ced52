"""A flow's target with the run's values put in."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.flow.model import EVIDENCE_PATTERNS, Effect, Evidence, Target
from refrain.flow.pattern import Pattern

_TEXTS = ("name", "near", "row", "column", "section")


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
        for name, text in texts.items():
            if getattr(target, name) and not text.strip():
                message = f'{name}="{getattr(target, name)}" is empty, so it would fit anything.'
                raise RefrainError(Code.INVALID_INPUT, message, "Give it a value.")
        selectors = {name: template.render(getattr(target, name), {}) for name in ("css", "xpath")}
        patterns = {
            name: Pattern.render(text, values) for name in EVIDENCE_PATTERNS if (text := getattr(evidence, name, ""))
        }
        given = frozenset(name for name in _TEXTS if template.names(getattr(target, name)))
        name_values = Pattern.render(target.name, values).values
        return cls(replace(target, **texts, **selectors), evidence, patterns, given, name_values, effect)

    @property
    def irreversible(self) -> bool:
        return self.effect is Effect.IRREVERSIBLE

    def has(self, trait: str) -> bool:
        """Says whether its evidence has a trait. `recorder/passes/targets.py` lists them."""
        return self.evidence is not None and trait in self.evidence.traits.split()

    def __str__(self) -> str:
        return str(self.target)
