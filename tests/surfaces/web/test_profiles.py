"""Profiles, attaching, and the browser's settings."""

import base64
import os
import signal
import subprocess
import urllib.request

import pytest

from refrain.files import state_folder
from refrain.surfaces.web import launch
from refrain.surfaces.web.discovery import find_browser
from tests.support.scenario import button
from tests.support.shell import FLOW, eventually
from tests.support.site import Answer, Site, redirect

SIGN_IN = "<h1>Sign in</h1><form method=post action=/login><input type=password name=pin aria-label=PIN><button>Sign in</button></form>"
MEMBERS = {
    "/": lambda request: "<h1>Home</h1>" + button("Run") if "in=1" in request.headers.get("Cookie", "") else SIGN_IN,
    "POST /login": redirect("/", Set_Cookie="in=1; HttpOnly"),
}


def test_a_profile_keeps_session_cookies_and_serves_one_run_at_a_time(shell, site):
    site.serve(MEMBERS)
    shell.open(site.url, "--profile", "work")
    for step in (("fill", "input", "canary-pin"), ("press", "Enter"), ("click", "text=Run")):
        shell.browser(*step)
    error = shell.fails("open", site.url, "--profile", "work", "--session", "other")
    assert (error["code"], error["status"]) == ("IN_USE", 2) and '"work"' in error["message"]
    assert 'profile="work"' in shell.close()
    shell.env["REFRAIN_SECRET_PIN"] = "canary-pin"
    assert "was not needed" in shell.replay().err
    assert [path for path, _ in site.posts] == ["/login", "/told", "/told"]
    shell.replay("--profile", "new")
    assert [path for path, _ in site.posts[3:]] == ["/login", "/told"]


@pytest.mark.posix
@pytest.mark.long
def test_attaching_uses_a_running_browser_and_leaves_it_running(shell, site, tmp_path):
    site.serve(button("Run"))
    program = find_browser(os.environ.get("REFRAIN_BROWSER", ""), "").path
    flags = [
        "--headless",
        "--remote-debugging-port=0",
        f"--user-data-dir={tmp_path}/chrome",
        "--disable-background-networking",
    ]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    chrome = subprocess.Popen([program, *flags, site.url], stderr=subprocess.DEVNULL, start_new_session=True)
    try:
        note = tmp_path / "chrome" / "DevToolsActivePort"
        eventually(lambda: note.exists() and note.read_text())
        debugger = f"http://127.0.0.1:{note.read_text().split()[0]}"

        def tabs():
            return urllib.request.urlopen(f"{debugger}/json").read().decode().count(f'"url": "{site.url}')

        eventually(tabs)
        shell.browser("open", "--cdp", debugger, "--out", FLOW)
        shell.browser("click", "text=Run")
        shell.close()
        shell.replay("--cdp", debugger)
        shell.write(site.url, '<click name="Run"/>')  # nothing says that it writes, so only the network can stop it
        assert "was blocked" in shell.replay("--cdp", debugger, "--dry-run").out
        assert site.told == ["Run", "Run"] and tabs() == 1
    finally:
        os.killpg(chrome.pid, signal.SIGKILL)
    assert shell.fails("open", "--cdp", debugger)["code"] == "BROWSER_UNAVAILABLE"


def test_settings_that_affect_a_replay_are_kept_in_the_flow_and_passwords_are_not(inline, site):
    def guarded(request):
        if request.headers["Authorization"] != "Basic " + base64.b64encode(b"ops:canary:1").decode():
            return Answer(status=401, headers={"WWW-Authenticate": "Basic"})
        return "<button onclick='tell([innerWidth, navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone])'>Run</button>"

    site.serve({"/": guarded})
    assert inline.fails("open", site.url)["code"] == "NAVIGATION_FAILED"
    assert inline.fails("open", site.url, "--timezone", "Mars/Olympus")["status"] == 2
    inline.open(
        site.url,
        "--viewport",
        "700x500",
        "--locale",
        "de-DE",
        "--timezone",
        "Asia/Tokyo",
        "--http-credentials",
        "ops:canary:1",
    )
    inline.browser("click", "button")
    assert 'http-password="{{ http_password }}"' in inline.close() and "canary" not in inline.flow
    inline.env["REFRAIN_SECRET_HTTP_PASSWORD"] = "canary:1"
    inline.replay()
    inline.replay("--locale", "fr-FR")
    assert site.told == ["700,de-DE,Asia/Tokyo"] * 2 + ["700,fr-FR,Asia/Tokyo"]


def test_http_credentials_reach_an_address_that_spells_out_its_default_port(inline, site):
    asking = Answer(status=401, headers={"WWW-Authenticate": "Basic"})
    site.serve({"/": lambda request: "<h1>Orders</h1>" if request.headers["Authorization"] else asking})
    inline.open("http://erp.test:80/", "--proxy", site.url, "--http-credentials", "ops:canary")
    assert "Orders" in inline.browser("get", "text", "h1").out


def test_a_proxy_is_used_again_at_replay(inline, site):
    with Site() as proxy:
        proxy.serve(button("Run"))
        inline.open(site.url, "--proxy", proxy.url)
        inline.browser("click", "text=Run")
        inline.close()
        inline.replay()
        assert (proxy.posts, site.posts) == ([("/told", "Run")] * 2, [])


SCANS = """<script>
const opening = indexedDB.open("desk")
opening.onupgradeneeded = () => opening.result.createObjectStore("scans").put({pages: [new File(["first page"], "a.txt")]}, 7)
opening.onsuccess = () => opening.result.transaction("scans").objectStore("scans").get(7).onsuccess = async (event) => {
  const [file] = event.target.result.pages
  document.body.append(`${file.name} says ${await file.text()}`)
}</script><body>"""


def test_a_profile_keeps_the_files_in_indexed_db(inline, site):
    site.serve(SCANS)
    inline.write(site.url, '<expect text="a.txt says first page"/>')
    inline.replay("--profile", "desk")
    site.serve(SCANS.replace("first page", "a new start"))
    inline.replay("--profile", "desk")


def test_a_profile_that_cannot_be_saved_whole_is_an_error_which_loses_nothing(inline, site, monkeypatch):
    saved = b'{"format": 1, "state": {"cookies": [], "origins": []}}'
    (path := state_folder("profiles") / "work.json").write_bytes(saved)
    site.serve("<script>document.cookie = 'in=1'</script>")
    monkeypatch.setattr(launch, "SAVE_TIMEOUT", 0)
    inline.open(site.url, "--profile", "work")
    inline.browser("get", "url", "--into", "where")
    error = inline.fails("close")
    assert 'The profile "work" was not saved' in error["message"] and FLOW in error["message"]
    error = inline.replay_fails("--outputs", "out.json").error
    assert error["message"].startswith('Every step was taken. The profile "work" was not saved')
    assert site.url in (inline.folder / "out.json").read_text() and path.read_bytes() == saved
