"""Tells whether two flows of one name are the same job, perhaps repaired, or two jobs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from refrain.flow.model import Effect, Role, Step
from refrain.flow.seal import evidence_of
from refrain.flow.verbs import Trait
from refrain.lexicon.text import fold
from refrain.replayer import promotions
from refrain.replayer.batch.keys import digest
from refrain.replayer.batch.ledger import FlowIdentity
from refrain.replayer.prepare.program import Program


class Relation(Enum):
    SAME = auto()
    OTHER = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Comparison:
    relation: Relation
    why: str = ""  # if it is unknown: completes "... were done by"


def identity_of(program: Program) -> FlowIdentity:
    steps = [each.step for each in program.steps if not (each.setup or each.is_aside or each.step.has(Trait.CHECKS))]
    writes = [step for step in steps if step.effect not in (None, Effect.READ)]
    writes = writes or [step for step in steps if step.has(Trait.ACTIVATES | Trait.PRESSES) and not step.effect]
    sent = (sent for step in writes if (seen := evidence_of(program.flow, step)) for sent in seen.sent)
    promotion = promotions.at(program.linked.path)
    return FlowIdentity(
        paths=(str(program.linked.path), *([promotion.draft] if promotion else [])),
        steps=digest([[step.verb, _label(step), _values(step), sorted(step.options.items())] for step in steps]),
        writes=tuple(sorted(set(map(_label, writes)))),
        fields=tuple(sorted({_label(step) for step in steps if step.has(Trait.EDITS)})),
        requests=tuple(sorted({f"{each.request} {each.call}".strip() for each in sent if each.role is Role.WRITE})),
    )


def compare(known: FlowIdentity, own: FlowIdentity) -> Comparison:
    """`known` is the flow that last ran a batch."""
    if known.steps == own.steps:
        return Comparison(Relation.SAME)
    if set(known.paths) & set(own.paths):
        # A repair may rename a button, or a field. It does not change both, nor all that the flow sends.
        is_new_job = _apart(known.requests, own.requests) or (
            _apart(known.writes, own.writes) and _apart(known.fields, own.fields) and not _shared(known, own)
        )
        if not is_new_job:
            return Comparison(Relation.SAME)
        return Comparison(Relation.UNKNOWN, "an earlier flow in this file, which wrote something else")
    writes_alike = known.writes == own.writes and not _apart(known.requests, own.requests)
    if not any(Path(path).exists() for path in known.paths):
        was_moved = writes_alike and known.fields == own.fields
        why = f"another flow of that name, which was at {known.paths[0]}"
        return Comparison(Relation.SAME) if was_moved else Comparison(Relation.UNKNOWN, why)
    folders = [{Path(path).parent for path in flow.paths} for flow in (known, own)]
    may_be_a_copy = writes_alike or (bool(folders[0] & folders[1]) and not _apart(known.requests, own.requests))
    why = f"another flow of that name, {known.paths[0]}"
    return Comparison(Relation.UNKNOWN, why) if may_be_a_copy else Comparison(Relation.OTHER, why)


def _apart(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return bool(one and other and not set(one) & set(other))


def _shared(known: FlowIdentity, own: FlowIdentity) -> bool:
    return bool(set(known.requests) & set(own.requests))


def _label(step: Step) -> str:
    target = step.target
    return fold(target.name or str(replace(target, seen="")) if target else " ".join([step.verb, *_values(step)]))


def _values(step: Step) -> tuple[str, ...]:
    """The site is part of a batch's name, so an address counts from its path on."""
    if step.verb in ("open", "goto"):
        return tuple(each.split("/", 3)[-1] if "://" in each else each.lstrip("/") for each in step.values)
    return step.values
