"""`promote`: checks a flow, rehearses it, has a person approve it, and seals a copy."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from refrain.acting.fence.audit import Audit
from refrain.errors import Code, RefrainError
from refrain.files import check_destination, write_atomically
from refrain.flow.editing import Editor
from refrain.flow.linker import Linked, link
from refrain.flow.template import file_name
from refrain.replayer import promotions
from refrain.replayer.check import review
from refrain.replayer.prepare.inputs import Inputs
from refrain.replayer.prepare.program import Program
from refrain.replayer.records.record import Data
from refrain.replayer.replay import replay, run_to_end
from refrain.replayer.run import Run

Ask = Callable[[list[str]], bool]


def promote(inputs: Inputs, out: Path | None, *, force: bool, live: bool, yes: bool, ask: Ask | None) -> Data:
    """`ask` shows lines to a person at a terminal, if there is one, and gives the answer."""
    findings = review(inputs.path, inputs.caller_folder, promoting=True)["findings"]
    program = Program(inputs.path, inputs.caller_folder)
    linked, policy = program.linked, program.settings.policy
    if yes:
        policy.check_flag("--yes")
    out = _destination(linked, inputs.caller_folder, out, force=force)
    run = Run(
        replace(inputs, params=program.examples | dict(inputs.params), dry_run=not live),
        program=program,
        promoting=True,
    )
    warnings = [f"{each['file']}:{each['line']}: {each['message']}" for each in findings]

    def seek_approval() -> None:
        lines = run.vault.mask_all(run.preflight.lines())
        if yes or not (lines or policy.require_promoted):
            return
        heading = "These steps cannot be taken back. Once promoted, they run with nobody asked, whatever the values:"
        if not (ask and ask([*warnings, *([heading, *lines] if lines else ["No step of it is irreversible."])])):
            how = "" if policy.flags_off else ", or adds --yes"
            message = "\n".join([f"{linked.source} was not promoted, for want of approval.", *lines])
            raise RefrainError(Code.NEEDS_APPROVAL, message, f"A person runs this at a terminal{how}.")

    async def rehearse() -> None:
        plan = run.plan_single()
        if live or not ask:
            seek_approval()
            run.preflight.approved = dict.fromkeys(run.preflight.risks, "promote")
        await replay(run, plan)

    rehearsal = run_to_end(run, rehearse())
    if not live:
        run.preflight.risks |= {step["step"]: step["risk"] for step in run.result.steps if step["risk"]}
        seek_approval()
    copy = _copy(linked, out)
    lines = run.vault.mask_all(run.preflight.lines())
    Audit(run.vault).record(
        "promoted", flow=linked.own.name, path=str(out), digest=copy.digest, what=lines, by_flag=yes
    )
    write_atomically(out, copy.content)
    promotions.record(copy, run.preflight.risks, linked.path)
    return rehearsal | {"path": str(out), "digest": copy.digest, "approved": lines, "findings": findings}


def _destination(linked: Linked, folder: Path, out: Path | None, *, force: bool) -> Path:
    if out is None and promotions.at(linked.path):
        out = linked.path
    out = (out or folder / "recordings" / "promoted" / f"{file_name(linked.own.name)}.xml").resolve()
    before = promotions.at(out)
    is_its_own = out == linked.path or (before is not None and before.draft == str(linked.path))
    check_destination(out, overwrite=force or is_its_own)
    return out


def _copy(linked: Linked, out: Path) -> Linked:
    """The copy names the draft's folder, so that its relative paths lead where they did."""
    editor = Editor(linked.content, linked.source)
    same_drive = linked.folder.drive == out.drive
    editor.set(
        editor.root,
        {"folder": Path(os.path.relpath(linked.folder, out.parent) if same_drive else linked.folder).as_posix()},
    )
    copy = link(out, str(out), editor.sealed())
    if copy.parts != linked.parts:
        raise RefrainError(Code.INVALID_FLOW, "An included flow was changed meanwhile.", "Promote it again.")
    return copy
