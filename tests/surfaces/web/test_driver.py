"""Playwright's driver and the browser as processes: what they inherit, what they print, and what is left of them."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import sync_playwright

import refrain
from refrain.errors import RefrainError
from refrain.surfaces.web import environment
from refrain.surfaces.web.discovery import find_browser
from tests.support.scenario import button
from tests.support.shell import FLOW, eventually

SECRET = "canary-4711"
FIELD = "<input type=password aria-label=PIN id=f><button onclick='tell(f.value)'>Save</button>"
SIGN_IN = ("fill", "#f", "{{ pin }}"), ("click", "text=Save")


def test_only_one_file_touches_the_insides_of_playwright():
    insides = re.compile(r"playwright\._|\._impl_obj|(page|context|browser|session)\._(loop|sync|connection|channel)\b")
    files = Path(refrain.__file__).parent.rglob("*.py")
    assert [file.name for file in files if insides.search(file.read_text(encoding="utf-8"))] == ["sync_page.py"]


def test_events_come_before_the_reply_that_follows_them_and_odd_texts_pass_whole(inline, site):
    texts = ["é\0雪😀\ud800" * 200_000, '{"id":1000000001,']

    async def ask(tab):
        heard, session = [], await tab.session()
        session.on("Runtime.bindingCalled", heard.append)
        await tab.send("Runtime.enable")
        await tab.send("Runtime.addBinding", {"name": "shout"})
        for turn in range(1, 11):
            await tab.send("Runtime.evaluate", {"expression": "for (let n = 0; n < 20; n++) shout('')"})
            assert len(heard) == 20 * turn
        replies = await asyncio.gather(*(tab.send("Runtime.evaluate", {"expression": json.dumps(t)}) for t in texts))
        assert [reply["result"]["value"] for reply in replies] == texts

    inline.open(site.url)
    inline.wait(ask(inline.live.session.current.surface._tabs.current))


@pytest.mark.parametrize("command", ["replay", "open"])
@pytest.mark.linux
def test_a_command_gives_no_secret_to_a_child_or_to_playwrights_logs(shell, site, command):
    asked, seen = threading.Event(), threading.Event()
    site.serve({"/": lambda _: (asked.set(), seen.wait(60), FIELD)[-1]})
    shell.put(FLOW, flow_with_a_secret(site))
    shell.env |= {"REFRAIN_SECRET_PIN": SECRET, "DEBUG": "pw:*", "DEBUGP": "1", "PWDEBUG": "1"}
    words = ("refrain", "replay", FLOW) if command == "replay" else ("browser", "open", site.url, "--secret", "pin")
    with shell.start(*words, "--timeout", "60s") as process:
        assert asked.wait(60)
        family = [(each.cmdline(), each.environ()) for each in psutil.Process(process.pid).children(recursive=True)]
        seen.set()
        said = "".join(process.communicate())
    if command == "open":
        said += "".join(shell.browser(*step).said for step in SIGN_IN)
    assert process.returncode == 0 and site.told == [SECRET], said
    (driver,) = [variables for words, variables in family if "run-driver" in words]
    assert "refrain-" in driver["TMPDIR"] and not [words for words, variables in family if SECRET in str(variables)]
    kept = [file.read_bytes() for file in Path(os.environ["REFRAIN_HOME"]).rglob("*") if file.is_file()]
    assert SECRET not in said and "pw:" not in said and not any(SECRET.encode() in content for content in kept)


@pytest.mark.linux
def test_the_browser_keeps_every_feature_as_playwright_sets_it(inline, site):
    async def command_line(browser):
        session = await browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        (pid,) = [each["id"] for each in processes if each["type"] == "browser"]
        return " ".join(psutil.Process(pid).cmdline())

    inline.open(site.url)
    words = inline.wait(command_line(inline.live.session.current.surface._tabs.running.browser))
    for kind in ("enable", "disable"):
        *_, playwrights, ours = (set(each.split(",")) for each in re.findall(rf"--{kind}-features=(\S+)", words))
        assert playwrights < ours


def flow_with_a_secret(site):
    steps = '<fill role="textbox" name="PIN" value="{{ pin }}"/><click role="button" name="Save"/>'
    return f'<flow format="1" name="flow"><secret name="pin"/><open url="{site.url}"/>{steps}</flow>'


@pytest.mark.parametrize(
    ("name", "value", "refused"),
    [
        *(("DEBUG", value, True) for value in ("pw:*", "*", "app, pw:protocol", "pw:*,-pw:api")),
        *(("DEBUG", value, False) for value in ("1", "app:*", "*,-pw:*")),
        ("DEBUGP", "", True),
        ("PWDEBUG", "console", True),
        ("PWDEBUG", "0", False),
    ],
)
def test_the_variables_that_make_playwright_log_are_known(monkeypatch, name, value, refused):
    monkeypatch.setenv(name, value)
    if refused:
        with pytest.raises(RefrainError, match=name):
            environment.refuse_if_logged()
    else:
        assert environment.refuse_if_logged() is None


def test_a_program_whose_playwright_logs_cannot_type_a_secret(shell, site, monkeypatch, capfd):
    site.serve(FIELD)
    shell.put(FLOW, flow_with_a_secret(site))
    monkeypatch.setenv("DEBUG", "pw:*")
    with pytest.raises(RefrainError, match="DEBUG"):
        refrain.replay(shell.folder / FLOW, secrets={"pin": SECRET})
    assert site.told == [] and SECRET not in "".join(capfd.readouterr())


@pytest.mark.posix
@pytest.mark.long
def test_the_profile_of_a_program_that_was_killed_with_its_driver_is_removed_by_the_next(shell, site):
    record = f"import refrain, os\nwith refrain.record({site.url!r}): "
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        options = {"cwd": shell.folder, "env": os.environ | {"TMPDIR": temporary}, "start_new_session": True}
        subprocess.run([sys.executable, "-c", record + "os.killpg(0, 9)"], **options)
        assert list(Path(temporary).glob("playwright_*"))
        subprocess.run([sys.executable, "-c", record + "pass"], check=True, **options)
        assert not list(Path(temporary).iterdir())


def test_a_playwright_with_other_insides_refuses_a_sync_page_clearly(shell, site, monkeypatch):
    site.serve(button("Run"))
    shell.write(site.url, '<click role="button" name="Run"/>')
    with sync_playwright() as playwright:
        browser = find_browser(os.environ.get("REFRAIN_BROWSER", ""), playwright.chromium.executable_path)
        page = playwright.chromium.launch(executable_path=browser.path).new_page()
        for missing in ("playwright._impl._async_base.mapping", "playwright._impl._sync_base.SyncBase._sync"):
            with (
                monkeypatch.context() as patch,
                pytest.raises(RefrainError, match="cannot borrow a sync page") as error,
            ):
                patch.delattr(missing)
                refrain.replay(shell.folder / FLOW, page=page)
            assert "replay_async" in error.value.hint
        assert site.told == [] and page.evaluate("1 + 1") == 2


def test_a_flow_that_is_refused_leaves_no_driver_and_no_folder(shell):
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        shell.env["TMPDIR"] = temporary
        assert shell.refrain("replay", "missing.xml", ok=False).status == 2
        assert not list(Path(temporary).iterdir())
        assert not [each for each in psutil.process_iter(["environ"]) if temporary in str(each.info["environ"])]


@pytest.mark.posix
def test_a_signal_before_the_run_has_begun_leaves_no_folder(shell):
    shell.put(
        "slow/click.py", "import time; open('loading', 'w').close(); time.sleep(60)"
    )  # holds the command up as it loads
    shell.env["PYTHONPATH"] = "slow"
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        shell.env["TMPDIR"] = temporary
        with shell.start("refrain", "replay", FLOW) as process:
            eventually((shell.folder / "loading").exists)
            process.terminate()
        assert process.returncode == -signal.SIGTERM and not list(Path(temporary).iterdir())


@pytest.mark.posix
def test_a_replay_needs_none_of_the_standard_streams(shell, site):
    site.serve(button("Run"))
    shell.write(site.url, '<click role="button" name="Run"/>')
    command = ["sh", "-c", '"$0" replay "$1" <&- >&- 2>&-', shell.programs / "refrain", FLOW]
    assert subprocess.run(command, cwd=shell.folder).returncode == 0 and site.told == ["Run"]


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("NODE_OPTIONS", "--bogus", "NODE_OPTIONS"),
        ("PLAYWRIGHT_NODEJS_PATH", "/missing", "PLAYWRIGHT_NODEJS_PATH"),
        ("REFRAIN_BROWSER", "/bin/false", "install"),
    ],
)
@pytest.mark.linux
def test_what_cannot_start_is_explained(shell, site, name, value, words):
    shell.write(site.url, "")
    shell.env[name] = value
    error = shell.replay_fails().error
    assert error["code"] == "BROWSER_UNAVAILABLE" and words in error["hint"] and "sandbox" not in error["hint"]


def test_a_replaced_tab_gets_the_storage_without_running_a_site_that_has_a_service_worker(inline, site):
    loads = []
    page = "<button>Go</button><script>sessionStorage.token = 't'; navigator.serviceWorker.register('/sw.js')</script>"
    worker = "onfetch = event => event.respondWith(fetch(event.request))"
    site.serve({"/": lambda _: loads.append(1) or page, "/sw.js": worker, "/next": "<p>Next"})

    async def replace(tabs):
        await tabs.current.page.evaluate("navigator.serviceWorker.ready.then(() => 0)")
        assert await tabs.replace_tab(site.url)
        await tabs.current.page.goto(f"{site.url}/next")
        return await tabs.current.page.evaluate("[sessionStorage.token, !!navigator.serviceWorker.controller]")

    inline.open(site.url)
    assert inline.wait(replace(inline.live.session.current.surface._tabs)) == ["t", True] and len(loads) == 1
