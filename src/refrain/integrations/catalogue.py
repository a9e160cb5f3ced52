"""Lists the promoted flows, with the tool name and the schema by which an agent calls each."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from refrain.errors import RefrainError
from refrain.flow.model import Group, items_of
from refrain.integrations.api.flows import Flow, Parameter, outline
from refrain.lexicon.text import shorten
from refrain.replayer import promotions
from refrain.replayer.prepare.program import Program

_LONGEST_NAME = 48  # models take 64 characters, and clients put the server's name first
_KINDS = {"integer": "integer", "number": "number", "boolean": "boolean"}


@dataclass(frozen=True)
class CatalogueEntry:
    flow: Flow
    tool: str
    site: str
    goals: tuple[str, ...]

    @property
    def about(self) -> str:
        return self.flow.description or "; ".join(self.goals)

    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {param.name: _property(param) for param in self.flow.params},
            "required": [param.name for param in self.flow.params if param.default is None],
            "additionalProperties": False,
        }

    def as_json(self) -> dict[str, Any]:
        facts = asdict(self.flow) | {"path": str(self.flow.path), "tool": self.tool, "site": self.site}
        return {key: value for key, value in facts.items() if key != "promoted"} | {"goals": self.goals}


def catalogue() -> tuple[list[CatalogueEntry], list[str]]:
    """Gives the promoted flows that would run, and a note on each that would not."""
    programs, notes = [], []
    for promotion in promotions.every():
        try:
            program = Program(Path(promotion.path), Path())
            promotions.of(program.linked)
            programs.append(program)
        except RefrainError as error:
            notes += [f"Left out: {error.message}"] if Path(promotion.path).exists() else []
    names = Counter(_plain_name(program) for program in programs)
    return [_listed(program, shared=names[_plain_name(program)] > 1) for program in programs], notes


def _listed(program: Program, *, shared: bool) -> CatalogueEntry:
    tool = _plain_name(program)
    # Where two flows would share a name, neither gets it, so that a name never comes to mean another flow.
    if shared or not program.flow.name.isascii():
        tool = f"{tool}_{hashlib.sha256(bytes(program.linked.path)).hexdigest()[:6]}"
    groups = (item for item in items_of(program.flow.body) if isinstance(item, Group))
    goals = tuple(dict.fromkeys(group.name for group in groups if group.kind == "goal" and group.name))
    options = program.steps[0].step.options
    return CatalogueEntry(outline(program), tool, program.address or options.get("command") or options["attach"], goals)


def _plain_name(program: Program) -> str:
    return "_".join(["flow", *re.findall(r"[a-z0-9]+", program.flow.name.lower())])[: _LONGEST_NAME - 7]


def _property(param: Parameter) -> dict[str, Any]:
    facts = [
        param.description,
        "A day, as 2027-03-04 or as `yesterday`." if param.type == "date" else "",
        f'Such as "{shorten(param.example, 80)}".' if param.example else "",
        f'Default: "{param.default}".' if param.default is not None else "",
    ]
    # Choices are texts, whatever they then count as.
    kind = {"type": "string", "enum": param.choices} if param.choices else {"type": _KINDS.get(param.type, "string")}
    return kind | ({"description": " ".join(filter(None, facts))} if any(facts) else {})
