"""`refrain check`, `show`, `promote` and `approve`: where a person looks a flow over."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path

from refrain.acting.fence import approvals
from refrain.cli import render
from refrain.cli.options import inputs_of
from refrain.errors import Code, RefrainError
from refrain.flow.wording import flow_in_words
from refrain.replayer.check import on_paper, review
from refrain.replayer.prepare.program import Program
from refrain.replayer.promote import promote as promote_flow
from refrain.session.commands import Command


def check(command: Command) -> render.Reply:
    try:
        data = review(Path(command.text("file")), command.folder)
    except RefrainError as error:
        if command.flag("json") or not error.data:
            raise
        return error.exit_status, "", render.text(_findings(error.data))
    return render.success(data, _checked, as_json=command.flag("json"))


def show(command: Command) -> render.Reply:
    program, risks = Program(Path(command.text("file")), command.folder), {}
    with suppress(RefrainError):  # `check` tells of that
        risks = on_paper(program, command.folder).risks
    lines = flow_in_words(program.flow, risks)
    return render.success({"lines": lines}, lambda data: (lines, []), as_json=command.flag("json"))


def promote(command: Command) -> render.Reply:
    data = promote_flow(
        inputs_of(command),
        command.path("out"),
        force=command.flag("force"),
        live=command.flag("live"),
        yes=command.flag("yes"),
        ask=_ask if _at_a_terminal() else None,
    )
    return render.success(data, _promoted, as_json=command.flag("json"))


def approve(command: Command) -> render.Reply:
    if not (identifier := command.text("id")):
        waiting = [{"id": each["id"], "lines": each["lines"]} for each in approvals.pending()]
        return render.success({"waiting": waiting}, _waiting, as_json=command.flag("json"))
    lines, wanted = approvals.request(identifier)["lines"], not command.flag("decline")
    if wanted and not _at_a_terminal():
        hint = f"A person runs `refrain approve {identifier}` at one."
        raise RefrainError(Code.NEEDS_APPROVAL, "Approval is given at a terminal, and this is none.", hint)
    approved = wanted and _ask(lines)
    approvals.decide(identifier, approve=approved)
    if wanted and not approved:
        raise RefrainError(Code.NEEDS_APPROVAL, "It was not approved.")
    said = "Approved, once and for an hour. The command that was held can be repeated." if approved else "Declined."
    return render.success(
        {"id": identifier, "approved": approved}, lambda _: ([said], []), as_json=command.flag("json")
    )


def _at_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def _ask(lines: list[str]) -> bool:
    # A line break from a page must not pass for a line of ours.
    sys.stderr.write(render.text([" ".join(line.split()) for line in lines]) + "Approve? [y/N] ")
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _findings(data: render.Data) -> list[str]:
    return [
        f"{each['file']}:{each['line']}: {each['level']}: {each['message']}"
        + (f"\n  {each['hint']}" if each["hint"] else "")
        for each in data["findings"]
    ]


def _checked(data: render.Data) -> tuple[list[str], list[str]]:
    facts = [
        render.count(len(data["findings"]), "warning"),
        render.count(len(data["irreversible"]), "irreversible step"),
    ]
    summary = f"{data['path']}: {'promoted' if data['promoted'] else 'valid'}, {', '.join(facts)}"
    return [*_findings(data), summary, *(f"  {line}" for line in data["irreversible"])], []


def _promoted(data: render.Data) -> tuple[list[str], list[str]]:
    said, remarks = render.replay_lines({key: value for key, value in data.items() if key != "path"})
    approved = [f"Approved: {line}" for line in data["approved"]]
    return [data["path"]], [*_findings(data), said[0], *remarks, *approved, "Promoted."]


def _waiting(data: render.Data) -> tuple[list[str], list[str]]:
    lines = [f"{each['id']}  " + f"\n{'':14}".join(each["lines"]) for each in data["waiting"]]
    return lines, [] if lines else ["Nothing waits for approval."]
