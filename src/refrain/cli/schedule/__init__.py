"""`refrain schedule`: prints what runs a flow from this system's scheduler. It installs nothing."""

from __future__ import annotations

import datetime
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from refrain.acting.binding import check_table_path
from refrain.cli import render
from refrain.cli.commands import SCHEDULED
from refrain.cli.notices import services_of
from refrain.cli.options import batch_of, inputs_of
from refrain.cli.schedule import watch
from refrain.cli.schedule.cron import finest_unit, next_times, parse
from refrain.cli.schedule.job import ScheduledJob
from refrain.cli.schedule.launchd import launchd_job
from refrain.cli.schedule.task_scheduler import scheduled_task
from refrain.cli.schedule.units import crontab_line, systemd_units
from refrain.cli.schedule.wording import describe
from refrain.errors import Code, RefrainError
from refrain.files import state_folder
from refrain.flow import template
from refrain.home import home
from refrain.replayer.notices.notifier import Notifier
from refrain.replayer.notices.services import names_a_secret
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.run import Run
from refrain.secret_store import file_to_store
from refrain.session.commands import Command
from refrain.variables import NOTIFY
from refrain.vault import variable_for

_PASSED_ON = ("REFRAIN_BROWSER", "REFRAIN_SANDBOX", "REFRAIN_CA_FILE", "PLAYWRIGHT_BROWSERS_PATH")
SYSTEM: str = sys.platform
_SCHEDULERS = {"win32": "Task Scheduler", "darwin": "launchd"}  # elsewhere it is cron or systemd
_INSTALL = {
    "task": "Save it as task.xml, then run `schtasks /Create /TN {name} /XML task.xml`."
    " It runs while you are signed in to Windows.",
    "launchd": "Save it as ~/Library/LaunchAgents/{name}.plist, then run"
    " `launchctl bootstrap gui/$UID ~/Library/LaunchAgents/{name}.plist`. It runs while you are logged in.",
}


def schedule(command: Command) -> render.Reply:
    when = command.text("when")
    if command.flag("systemd") and SYSTEM in _SCHEDULERS:
        hint = f"Leave out --systemd, and this prints a job for {_SCHEDULERS[SYSTEM]}."
        raise RefrainError(Code.INVALID_INPUT, "This system has no systemd.", hint)
    data: render.Data = {"when": describe(when)}
    data["next"] = [f"{moment:%a %Y-%m-%d %H:%M}" for moment in next_times(when, datetime.datetime.now(), 3)]
    _check_notices(command)
    run = Run(inputs_of(command), records_failure=False)
    environment = {"REFRAIN_HOME": home()}
    files = [f"{variable_for(name)}_FILE" for name in _secrets(command, run)]
    for name in filter(command.environment.get, (*_PASSED_ON, *files)):
        value = command.environment[name]
        environment[name] = str(command.folder / value) if name in files else shutil.which(value) or value
    job = ScheduledJob(run.program.flow.name, tuple(_argv(command, run)), str(command.folder), environment)
    data["notes"] = list(_warnings(command, run, environment))
    data |= _written(command, job)
    data["schedule"] = watch.remember(command).id
    return render.success(data, _lines, as_json=command.flag("json"))


def _written(command: Command, job: ScheduledJob) -> render.Data:
    when = command.text("when")
    if SYSTEM not in _SCHEDULERS:
        return {"units": systemd_units(when, job)} if command.flag("systemd") else {"crontab": crontab_line(when, job)}
    name = f"{job.file_name}-{watch.job_id(command)}"
    log = str(state_folder("logs") / f"{name}.log")  # these schedulers keep no output, and mail none
    if SYSTEM == "darwin":
        return {"name": name, "log": log, "launchd": launchd_job(when, job, name, log)}
    return {"name": name, "log": log, "task": scheduled_task(when, job, log, datetime.datetime.now())}


def _check_notices(command: Command) -> None:
    if not all(map(names_a_secret, command.texts("notify"))):
        message = "An address for --notify holds a key, which the schedule's line would show."
        hint = f"Put the address in a file such as {Path(home(), 'secrets', 'ops')}, and give its name: --notify ops."
        raise RefrainError(Code.INVALID_INPUT, message, hint)
    notifier = Notifier(command.folder, command.environment)
    notifier.add_webhook(command.text("webhook"))
    notifier.add_services(*services_of(command, {}))


def _secrets(command: Command, run: Run) -> dict[str, str]:
    """Gives each secret's name, and the site that it is for, if any."""
    addresses = filter(names_a_secret, (*command.texts("notify"), command.text("webhook")))
    own = {secret.name: run.bound_inputs.site_of(secret) for secret in run.program.flow.secrets}
    return own | dict.fromkeys(addresses, "")


def _program() -> list[str]:
    """Gives the words that start this installation of Refrain."""
    if getattr(sys, "frozen", False):
        return [sys.executable]
    if SYSTEM == "win32":  # the task's text adds the module
        return [os.path.join(os.path.dirname(sys.executable), "pythonw.exe")]
    script = Path(sys.executable).with_name("refrain")
    return [str(script)] if script.exists() else [sys.executable, "-P", "-m", "refrain"]


def _argv(command: Command, run: Run) -> Iterator[str]:
    yield from _program()
    yield from ("replay", str(run.program.linked.path), "--quiet", "--exclusive")
    yield from ("--schedule", parse(command.text("when")).text)
    yield from ["--require-promoted"] if run.preflight.promotion else []
    for name, option in [*((each.name, each) for each in SCHEDULED if each.name != "batch"), ("timeout", None)]:
        key = name.replace("-", "_")
        if option and not option.value:
            yield from [f"--{name}"] if command.flag(key) else []
        else:
            yield from (word for value in command.texts(key) for word in (f"--{name}", value))
    if batch := batch_of(command):
        batch.with_dates(run.bound_inputs.dated)  # raises for a path that no run could fill in
        dated = template.reference(finest_unit(command.text("when")).replace("day", "today"))
        yield from ("--batch", "-".join(filter(None, [command.text("batch"), dated])))
    elif run.inputs.batch:  # a loop's batch lasts from run to run
        yield from ("--batch", run.inputs.batch)


def _warnings(command: Command, run: Run, environment: dict[str, str]) -> Iterator[str]:
    """Warns of what may go wrong in a scheduled run, and raises for what would fail every time."""
    run.resources.pace.check(has_rows=command.flag("rows"))
    if outputs := command.text("outputs"):
        check_table_path(outputs)
    if command.flag("write_back") and Path(command.text("rows")).suffix.lower() not in (".xlsx", ".xlsm"):
        raise RefrainError(Code.INVALID_INPUT, "--write-back needs an xlsx or xlsm file of rows.", "Use --outputs.")
    if not command.text("rows"):
        run.bound_inputs.require_all_but()
        run.check_batch_id()
        run.preflight.check_plan(Plan(run.bound_inputs), files=False)
    marked = any(planned.step.effect == "irreversible" for planned in run.program.steps)
    if not run.preflight.promotion:
        if (marked or run.preflight.risks) and not command.flag("allow_irreversible"):
            source = run.program.linked.source
            message = f"{source} is a draft with irreversible steps, so every run of it would be held."
            raise RefrainError(Code.NEEDS_APPROVAL, message, f"Run `refrain promote {source}`, and schedule the copy.")
        yield "This is a draft, so any edit to it takes effect at the next run. `refrain promote` guards against that."
    folder = Path(home(), "secrets")
    for variable, option in ((NOTIFY, "notify"), ("REFRAIN_WEBHOOK", "webhook")):
        if command.environment.get(variable) and not command.texts(option):
            yield f"A schedule has no {variable}. Put the address in {folder / 'ops'}, and add --{option} ops."
    for name, site in _secrets(command, run).items():
        if f"{variable_for(name)}_FILE" not in environment and (file := file_to_store(name, site)):
            lacks = "neither your environment nor your keyring" if SYSTEM not in _SCHEDULERS else "no shell's variables"
            unless = ", unless it is in your keyring" if SYSTEM in _SCHEDULERS else ""
            yield f'A schedule has {lacks}. Put "{name}" in the file {file}{unless}.'


def _lines(data: render.Data) -> tuple[list[str], list[str]]:
    remarks = [f"It runs {data['when']}; next on {', '.join(data['next'])}.", *render.notes(data)]
    remarks.append(f"`refrain runs` now expects it to fire. To undo that: `refrain runs --forget {data['schedule']}`.")
    if "crontab" in data:
        return [data["crontab"]], [*remarks, "Add the line with `crontab -e`."]
    if "log" in data:
        install = _INSTALL["task" if "task" in data else "launchd"].format(name=data["name"])
        return [data.get("task") or data["launchd"]], [*remarks, f"Failures are written to {data['log']}.", install]
    files = [f"# ~/.config/systemd/user/{name}\n{text}" for name, text in data["units"].items()]
    enable = f"systemctl --user enable --now {list(data['units'])[1]}"
    return files, [*remarks, f"Save both files, then run `{enable}` and `loginctl enable-linger`."]
