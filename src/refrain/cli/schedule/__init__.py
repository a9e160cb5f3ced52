"""`refrain schedule`: prints what runs a flow from cron or systemd. It installs nothing."""

from __future__ import annotations

import datetime
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from refrain.cli import render
from refrain.cli.commands import SCHEDULED
from refrain.cli.options import batch_of, inputs_of
from refrain.cli.schedule.cron import finest_unit, next_times
from refrain.cli.schedule.units import ScheduledJob, crontab_line, systemd_units
from refrain.cli.schedule.wording import describe
from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.home import home
from refrain.replayer.alerts import Alerts
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.run import Run
from refrain.session.commands import Command
from refrain.vault import variable_for

_PASSED_ON = ("REFRAIN_BROWSER", "REFRAIN_SANDBOX", "REFRAIN_CA_FILE", "PLAYWRIGHT_BROWSERS_PATH")


def schedule(command: Command) -> render.Reply:
    when = command.text("when")
    data: render.Data = {"when": describe(when)}
    data["next"] = [f"{moment:%a %Y-%m-%d %H:%M}" for moment in next_times(when, datetime.datetime.now(), 3)]
    Alerts("", command.text("webhook"), command.folder, {})
    run = Run(inputs_of(command), records_failure=False)
    environment = {"REFRAIN_HOME": home()}
    files = [f"{variable_for(secret.name)}_FILE" for secret in run.program.flow.secrets]
    for name in filter(command.environment.get, (*_PASSED_ON, *files)):
        value = command.environment[name]
        environment[name] = str(command.folder / value) if name in files else shutil.which(value) or value
    job = ScheduledJob(run.program.flow.name, tuple(_argv(command, run)), str(command.folder), environment)
    data["notes"] = list(_warnings(command, run, environment))
    data |= {"units": systemd_units(when, job)} if command.flag("systemd") else {"crontab": crontab_line(when, job)}
    return render.success(data, _lines, as_json=command.flag("json"))


def _program() -> list[str]:
    """Gives the words that start this installation of Refrain."""
    if getattr(sys, "frozen", False):
        return [sys.executable]
    script = Path(sys.executable).with_name("refrain")
    return [str(script)] if script.exists() else [sys.executable, "-P", "-m", "refrain"]


def _argv(command: Command, run: Run) -> Iterator[str]:
    yield from _program()
    yield from ("replay", str(run.program.linked.path), "--quiet", "--exclusive")
    yield from ["--require-promoted"] if run.preflight.promotion else []
    for name, option in [*((each.name, each) for each in SCHEDULED if each.name != "batch"), ("timeout", None)]:
        key = name.replace("-", "_")
        if option and not option.value:
            yield from [f"--{name}"] if command.flag(key) else []
        else:
            yield from (word for value in command.texts(key) for word in (f"--{name}", value))
    if batch_of(command):
        dated = template.reference(finest_unit(command.text("when")).replace("day", "today"))
        yield from ("--batch", "-".join(filter(None, [command.text("batch"), dated])))


def _warnings(command: Command, run: Run, environment: dict[str, str]) -> Iterator[str]:
    """Warns of what may go wrong in a scheduled run, and raises for what would fail every time."""
    if not command.text("rows"):
        run.bound_inputs.require_all_but()
        run.preflight.check_plan(Plan(run.bound_inputs), files=False)
    marked = any(planned.step.effect == "irreversible" for planned in run.program.steps)
    if not run.preflight.promotion:
        if (marked or run.preflight.risks) and not command.flag("allow_irreversible"):
            source = run.program.linked.source
            message = f"{source} is a draft with irreversible steps, so every run of it would be held."
            raise RefrainError(Code.NEEDS_APPROVAL, message, f"Run `refrain promote {source}`, and schedule the copy.")
        yield "This is a draft, so any edit to it takes effect at the next run. `refrain promote` guards against that."
    folder = Path(home(), "secrets")
    for name in (secret.name for secret in run.program.flow.secrets):
        if not (
            f"{variable_for(name)}_FILE" in environment or (folder / name).exists() or any(folder.glob(f"{name}@*"))
        ):
            yield f'A schedule has neither your environment nor your keyring. Put "{name}" in the file {folder / name}.'


def _lines(data: render.Data) -> tuple[list[str], list[str]]:
    remarks = [f"It runs {data['when']}; next on {', '.join(data['next'])}.", *render.notes(data)]
    if "crontab" in data:
        return [data["crontab"]], [*remarks, "Add the line with `crontab -e`."]
    files = [f"# ~/.config/systemd/user/{name}\n{text}" for name, text in data["units"].items()]
    enable = f"systemctl --user enable --now {list(data['units'])[1]}"
    return files, [*remarks, f"Save both files, then run `{enable}` and `loginctl enable-linger`."]
