"""Consoles, hooks, event loops, and where the browser is found."""

import asyncio
import datetime
import json
import os
import signal
import sys
from types import SimpleNamespace

import pytest

from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.replayer.notices import hooks
from refrain.replayer.notices.ending import ending_of
from refrain.session.hosts.loop_thread import LoopThread
from refrain.surfaces.web import discovery
from tests.support.shell import FLOW

PAGE_TEXT = 'No "stock" & echo x> made | (a) %OS%\n退款'


def test_a_job_is_recorded_through_the_daemon_and_replayed(shell, site):
    site.serve('<label>名字 <input id=n></label><button onclick="tell(n.value)">Save</button>')
    shell.record(site.url, ("fill", "label=名字", "Zoë 张"), ("click", "role=button[name='Save']"), who="Zoë 张")
    shell.replay(who='李 "四"')
    assert site.told == ["Zoë 张", '李 "四"']


def test_all_output_is_utf_8_whatever_the_code_page(shell):
    shell.env["PYTHONIOENCODING"] = "cp1252"
    shell.write("http://127.0.0.1:1", '<click name="退款"/>')
    program = "import sys, refrain.cli.main as m, refrain.cli.entry as e; m.main = lambda _: print('退款') or (0, b'', b''); e.refrain()"
    assert shell.python("-c", program).out == "退款\n" and "退款" in shell.refrain("show", FLOW).out


def test_a_reader_that_has_gone_is_no_error(shell):
    process = shell.start("refrain", "--help")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def run_hook(command, folder):
    ending = ending_of(FLOW, RefrainError(Code.EXPECTATION_FAILED, PAGE_TEXT))
    assert hooks.run_command(command, ending, folder, os.environ) == ""


@pytest.mark.windows
@pytest.mark.parametrize("line", ["echo %REFRAIN_MESSAGE% >told", 'if 1==1 (echo "%REFRAIN_MESSAGE%" >told)'])
def test_a_pages_text_starts_no_command_in_cmd(tmp_path, line):
    (tmp_path / "hook.bat").write_text(line)
    for command in (line, "hook.bat"):
        run_hook(command, tmp_path)
        assert b"stock" in (tmp_path / "told").read_bytes() and not (tmp_path / "made").exists()
        (tmp_path / "told").unlink()


def test_a_hook_that_reads_nothing_is_given_up_on_however_much_it_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(hooks, "COMMAND_TIME", 0.5)
    (tmp_path / "hook.py").write_text("import os, time\nwhile not os.path.exists('go'): time.sleep(0.05)")
    ending = ending_of(FLOW, RefrainError(Code.EXPECTATION_FAILED, "long " * 50_000))
    try:
        assert hooks.run_command(f'"{sys.executable}" hook.py', ending, tmp_path, os.environ) == "it took over 0.5s"
    finally:
        (tmp_path / "go").touch()


def test_a_hook_on_windows_has_the_exact_text_on_its_input(tmp_path, monkeypatch):
    monkeypatch.setattr(hooks, "sys", SimpleNamespace(platform="win32"))
    (tmp_path / "hook.py").write_text(
        "import json, os, sys; json.dump([os.environ['REFRAIN_MESSAGE'], json.load(sys.stdin)], open('told', 'w'))"
    )
    run_hook(f'"{sys.executable}" hook.py', tmp_path)
    variable, told = json.loads((tmp_path / "told").read_text())
    assert (variable, told["error"]["message"]) == ("No 'stock' + echo x] made / [a]  OS  退款", PAGE_TEXT)


@pytest.mark.windows
def test_a_side_loop_starts_processes_under_jupyters_policy_and_leaves_signals_alone():
    async def start():
        return await (await asyncio.create_subprocess_exec(sys.executable, "-c", "exit(7)")).wait()

    before = signal.set_wakeup_fd(-1)
    asyncio.set_event_loop_policy(asyncio.WindowsSelectorEventLoopPolicy())
    try:
        assert LoopThread().last(start()).result() == 7
    finally:
        asyncio.set_event_loop_policy(None)
    assert signal.set_wakeup_fd(before) == -1


def test_strftime_takes_bare_numbers_on_every_system():
    assert (
        template.render("{{ day.strftime('%-d.%-m. %%-d %Y') }}", {"day": datetime.date(2027, 3, 4)}) == "4.3. %-d 2027"
    )


@pytest.mark.parametrize(
    ("system", "installed"),
    [
        ("win32", [r"LOCALAPPDATA/Google\Chrome\Application\chrome.exe", r"PROGRAMFILES(X86)/Microsoft\Edge\Application\msedge.exe"]),
        ("darwin", ["/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge", "chromium"]),
    ],
)  # fmt: skip
def test_the_systems_browser_is_found_where_it_is_installed(monkeypatch, system, installed):
    installed = [os.path.normpath(each) for each in installed]
    monkeypatch.setattr(discovery, "sys", SimpleNamespace(platform=system))
    for name in ("LOCALAPPDATA", "PROGRAMFILES(X86)"):
        monkeypatch.setenv(name, name)
    there = [*installed, "google-chrome"]  # which on Windows could be a download in the current folder
    monkeypatch.setattr(discovery.shutil, "which", lambda name: name if os.path.normpath(name) in there else None)
    assert os.path.normpath(discovery.find_browser("", "").path) == installed[0]
