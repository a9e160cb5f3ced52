"""Which flows a person has promoted. The record is under REFRAIN_HOME, so no edit to a flow can forge it."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from refrain import serde
from refrain.acting.fence.audit import user
from refrain.errors import Code, RefrainError
from refrain.files import read_record, state_folder, write_record
from refrain.flow.linker import Linked

FORMAT = 1


@dataclass(frozen=True)
class Promotion:
    path: str
    digest: str  # of the flow and all that it includes
    steps: tuple[int, ...]  # the irreversible ones that were approved, by number
    draft: str
    by: str
    time: float


def record(linked: Linked, steps: Iterable[int], draft: Path) -> None:
    promotion = Promotion(str(linked.path), linked.digest, tuple(sorted(steps)), str(draft), user(), time.time())
    write_record(_file(linked.path), FORMAT, serde.dump(promotion))


def at(path: Path) -> Promotion | None:
    return _read(file) if (file := _file(path)).exists() else None


def every() -> list[Promotion]:
    return sorted(map(_read, state_folder("promotions").glob("*.json")), key=lambda promotion: promotion.path)


def of(linked: Linked) -> Promotion | None:
    """The flow's promotion, or None for a draft. Raises for a promoted flow whose meaning has changed since."""
    here = at(linked.path)
    if here and here.digest == linked.digest:
        return here
    if here:
        which = "It, or a flow that it includes," if linked.included else "It"
        message = f"{linked.source} was promoted. {which} has been changed since."
        hint = f"Nothing was run. Undo the change, or have a person review it with `refrain promote {linked.source}`."
        raise RefrainError(Code.NEEDS_APPROVAL, message, hint)
    # Only a promoted copy names a folder, and it stays promoted when it is moved.
    return next((each for each in every() if each.digest == linked.digest), None) if linked.own.folder else None


def _file(path: Path) -> Path:
    return state_folder("promotions") / f"{hashlib.sha256(bytes(path)).hexdigest()[:32]}.json"


def _read(file: Path) -> Promotion:
    return serde.load(Promotion, read_record(file, FORMAT, "Delete it, and promote the flow again."))
