"""`refrain doctor`: tries each thing that Refrain needs, for real."""

from __future__ import annotations

import asyncio
import importlib
import os
import platform
import stat
import sys
from collections.abc import Callable
from pathlib import Path

from refrain import __version__
from refrain.cli import render
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.files import state_folder, write_atomically
from refrain.lexicon import load_lexicon
from refrain.session.commands import Command
from refrain.settings import load_settings
from refrain.surfaces.scratch import make_scratch, remove_scratch
from refrain.variables import process_environment


def doctor(command: Command) -> render.Reply:
    as_json = command.flag("json")
    checks, first_problem = [], None
    probes: dict[str, Callable[[], str]] = {
        "refrain": _versions,
        "home": _home,
        "settings": _settings,
        "browser": _browser,
    }
    for name, probe in probes.items():
        try:
            checks.append({"check": name, "ok": True, "detail": probe(), "fix": ""})
        except Exception as failure:
            error = as_refrain_error(failure)
            first_problem = first_problem or error
            checks.append({"check": name, "ok": False, "detail": error.message, "fix": error.hint})
    checks += map(_optional, ("desktop", "virtual", "vision"))
    if first_problem and as_json:
        first_problem.data = {"checks": checks}
        return 1, *render.failure(first_problem, as_json=True)[1:]
    return int(bool(first_problem)), *render.success({"checks": checks}, _lines, as_json=as_json)[1:]


def _lines(data: render.Data) -> tuple[list[str], list[str]]:
    lines = []
    for check in data["checks"]:
        if_missing = "no" if "optional" in check else "FAILED"
        verdict = "ok" if check["ok"] else if_missing
        lines.append(f"{verdict:7}{check['check']:10}{check['detail']}")
        lines += [f"{'':17}{check['fix']}"] if check["fix"] else []
    return lines, []


def _optional(name: str) -> render.Data:
    """Checks something that only some jobs need. If it is missing, that is reported but is no failure."""
    scratch = make_scratch()
    try:
        if name == "vision":
            importlib.import_module("refrain.fallback_vision.pixels")
            model = load_settings(Path.cwd()).model
            detail = f"OCR, and the model {model.name}" if model else "OCR, and no model"
        else:
            from refrain.surfaces.desktop.doctor import check_own_desktop, check_virtual_desktop

            detail = asyncio.run(check_own_desktop() if name == "desktop" else check_virtual_desktop(scratch))
        return {"check": name, "ok": True, "optional": True, "detail": detail, "fix": ""}
    except Exception as failure:
        error = as_refrain_error(failure)
        return {"check": name, "ok": False, "optional": True, "detail": error.message, "fix": error.hint}
    finally:
        remove_scratch(scratch)


def _versions() -> str:
    return f"{__version__} on Python {platform.python_version()}"


def _home() -> str:
    folder = state_folder()
    write_atomically(folder / "doctor", b"")
    (folder / "doctor").unlink()
    if sys.platform != "win32" and folder.stat().st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise RefrainError(Code.FILE_ERROR, f"Other users can write in {folder}.", f"Run `chmod 700 {folder}`.")
    return str(folder)


def _settings() -> str:
    load_settings(Path.cwd())
    load_lexicon()
    return "readable"


def _browser() -> str:
    from refrain.surfaces.web.launch import Launch, started

    async def start(scratch: Path) -> str:
        launch = Launch(load_settings(Path.cwd()), scratch, variables=process_environment())
        async with started(launch) as found:
            await (await found.context(launch)).context.new_page()
            assert found.executable
            sandbox = "; no sandbox, as this is root" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
            return f"{found.executable.path} {found.browser.version} (from {found.executable.source}{sandbox})"

    scratch = make_scratch()
    try:
        return asyncio.run(start(scratch))
    finally:
        remove_scratch(scratch)
