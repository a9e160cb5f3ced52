"""Turns a run's heals into a proposed edit. A replay never edits its flow; `refrain heal` does."""

from __future__ import annotations

import difflib
import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from refrain.acting.result import Heal
from refrain.errors import Code, RefrainError
from refrain.files import check_destination, checked_name, refuse_newer, state_folder, write_atomically
from refrain.flow import template
from refrain.flow.editing import Editor
from refrain.flow.generalise import Generaliser
from refrain.flow.model import Evidence, Target
from refrain.flow.parameterise import Parameteriser
from refrain.flow.seal import evidence_for, target_digest
from refrain.lexicon.text import tidy
from refrain.replayer import promotions
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.program import PlannedStep
from refrain.targeting.similarity import appearance_of
from refrain.vault import Vault, mask_of

FORMAT = 1
_FILE = "heal.json"


def propose(plan: Plan, heals: list[tuple[PlannedStep, Heal]], run: str, vault: Vault) -> str:
    """Keeps the healed flow with the run, and gives the diff of its steps; "" if nothing in it would change."""
    linked = plan.program.linked
    editor = Editor(linked.content, linked.source)
    values = {name: vault.mask(value) for name, value in plan.values.items() if isinstance(value, str)}
    general = Generaliser(Parameteriser(values | {name: mask_of(name) for name in vault.secrets}))
    for planned, heal in heals:
        if not planned.own_number:
            continue  # an included flow is healed by replaying it by itself
        if heal.resolution and planned.step.target:
            _edit_target(editor, plan, planned, heal, general, vault)
        elif heal.check:
            editor.set(
                editor.expectation(planned.own_number, heal.check.index), _expectation(heal, general, plan, vault)
            )
    healed = editor.result()
    before, after = (_people_part(Editor(content, "").text) for content in (linked.content, healed))
    if healed == linked.content:
        return ""
    record = {"format": FORMAT, "flow": str(linked.path), "sha256": hashlib.sha256(linked.content).hexdigest()}
    folder = state_folder("runs", run)
    write_atomically(folder / "healed.xml", healed, private=True)
    write_atomically(folder / _FILE, json.dumps(record).encode(), private=True)
    name = str(plan.inputs.path)
    return (
        "\n".join(difflib.unified_diff(before, after, name, name, n=1, lineterm=""))
        or "(Only its evidence would change.)"
    )


def apply(run: str, out: Path | None, *, force: bool) -> dict[str, Any]:
    """Puts a run's healed flow in the place of the one that it ran, or at `out`."""
    note = state_folder("runs") / checked_name(run, "run") / _FILE
    if not note.exists():
        message = f'There is no heal from a run "{run}".'
        raise RefrainError(Code.INVALID_INPUT, message, "Give the id that a replay printed with its diff.")
    try:
        record = json.loads(note.read_bytes())
        refuse_newer(note, record["format"], FORMAT)
        flow, ran = Path(record["flow"]), record["sha256"]
    except (ValueError, KeyError, TypeError):
        raise RefrainError(Code.INVALID_INPUT, f"{note} is damaged.", "Replay the flow again.") from None
    healed = note.with_name("healed.xml").read_bytes()
    if promotions.at((out or flow).resolve()):
        hint = "Write the healed flow to a draft with --out, and promote that."
        raise RefrainError(Code.NEEDS_APPROVAL, f"{out or flow} is promoted, so it is not changed.", hint)
    if out is None:
        current = flow.read_bytes() if flow.exists() else b""
        if current != healed and hashlib.sha256(current).hexdigest() != ran:
            hint = "Replay it again, or write the healed flow elsewhere with --out."
            raise RefrainError(Code.INVALID_INPUT, f"{flow} has changed since that run.", hint)
    else:
        check_destination(out, overwrite=force)
    changed = out is not None or flow.read_bytes() != healed
    write_atomically(out or flow, healed, overwrite=out is None or force)
    return {"run": run, "path": str(out or flow), "changed": changed}


def _edit_target(
    editor: Editor, plan: Plan, planned: PlannedStep, heal: Heal, general: Generaliser, vault: Vault
) -> None:
    assert heal.resolution and heal.resolution.winner and planned.step.target
    winner, target = heal.resolution.winner, planned.step.target
    element, evidence = winner.element, evidence_for(plan.program.flow, target)

    def lifted(text: str) -> str:
        return template.join(general.parameteriser.label(vault.mask(tidy(text))))

    changes = {each.key: each.now for each in winner.differences if each.key}
    words: dict[str, str] = {
        name: lifted(changes[name]) for name in ("near", "column", "section") if name in winner.missed
    }
    if "role" in winner.missed:
        words["role"] = element.role
    if "name" in winner.missed or ("near" in winner.missed and element.name and not target.name):
        words |= {
            "name": lifted(element.name),
            "near": "" if element.name and not target.name else words.get("near", target.near),
        }
    new = replace(target, **words)
    if any("[secret:" in text for text in words.values()):
        return  # only a secret's own value would name it
    if "css" in winner.missed or not (new.name or new.near or new.row or new.css) or evidence is None or heal.unfolded:
        return  # there are no words for it that are sure to fit it alone; it will heal again
    editor.set(editor.step(planned.own_number), {name: text or None for name, text in words.items()})
    patterns = {
        key: general.heading(vault.mask(tidy(now)), numbers=False)
        for key, now in changes.items()
        if key not in winner.missed
    }
    looks = {name: vault.mask(value) for name, value in vars(appearance_of(element)).items() if value or name in _LOOKS}
    editor.put_evidence(target.seen, _updated(evidence, new, looks | patterns))


_LOOKS = ("html_id", "field", "type", "test_id", "classes", "href", "hint", "landmark", "column", "peers", "form")


def _updated(evidence: Evidence, target: Target, changes: dict[str, str]) -> Evidence:
    return replace(evidence, **changes | {"of": target_digest(target)})  # type: ignore[arg-type]


def _expectation(heal: Heal, general: Generaliser, plan: Plan, vault: Vault) -> dict[str, str | None]:
    now = vault.mask(heal.now)

    def address(url: str) -> str:
        return general.address(url).removeprefix(plan.site.prefix)

    match heal.attribute:
        case "request":
            method, url, status = now.split(" ")
            return {"request": f"{method} {address(url)}", "status": f"{status[0]}xx"}
        case "url":
            return {"url": address(now)}
    pattern = general.message(now) if heal.attribute == "text" else general.heading(now, numbers=True)
    return {heal.attribute: pattern} if pattern else {}


def _people_part(text: str) -> list[str]:
    return text.replace("\r\n", "\n").partition("<evidence>")[0].partition("<seal ")[0].rstrip().split("\n")
