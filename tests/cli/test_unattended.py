import json
import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from lxml import etree
from playwright.sync_api import sync_playwright

from refrain.cli.demo.site import Shop
from refrain.files import state_folder
from refrain.surfaces.web.discovery import find_browser
from tests.support.scenario import button
from tests.support.shell import FLOW, eventually

HOSTILE = "<img src=x onerror=alert(1)></pre><script>document.title='ran'</script>$(touch ran)"


@pytest.mark.posix
@pytest.mark.long
def test_a_run_is_quiet_when_it_works_and_raises_the_alarm_when_not(shell, site):
    site.serve({"/": button("Save") + f"<p role=alert>{HOSTILE.replace('<', '&lt;')}"})
    shell.write(site.url, '<click name="{{ what }}"/>', '<param name="what"/><secret name="key"/>')
    shell.env["REFRAIN_SECRET_KEY"] = "Canary-alarm-31"
    alarms = (
        "--quiet",
        "--on-failure",
        "cat > alarm.json; env > alarm.env",
        "--webhook",
        f"{site.url}/hook",
        "--timeout",
        "500ms",
    )
    assert shell.replay(*alarms, what="Save").said == "" and site.posts == [("/told", "Save")]
    assert shell.replay(*alarms, what="Other", ok=False).status == 1
    posted = json.loads(site.posts[1][1])
    assert posted == json.loads((shell.folder / "alarm.json").read_text()) and posted["error"]["code"] == "NOT_FOUND"
    told = (shell.folder / "alarm.env").read_text()
    assert "REFRAIN_CODE=NOT_FOUND" in told and "Canary" not in told and not (shell.folder / "ran").exists()
    assert shell.replay(*alarms, ok=False).status == 2 and len(site.posts) == 3


def test_exclusive_runs_do_not_overlap(shell, inline, notes_site):
    notes_site.flow_for(shell)
    inline.env = shell.env
    first = shell.start("refrain", "replay", FLOW, "--exclusive", "--set", "note=stuck")
    eventually(lambda: notes_site.notes, 60)
    assert inline.replay_fails("--exclusive", note="second").error["code"] == "IN_USE"
    first.kill()
    first.communicate()
    inline.replay("--exclusive", note="third")
    assert notes_site.notes == ["stuck", "third"]


def test_old_runs_are_pruned_but_not_one_in_doubt(inline, notes_site):
    state_folder().joinpath("refrain.toml").write_text("keep_runs = 1")
    ancient = state_folder("runs", "20200101-000000-abcdef")
    notes_site.flow_for(inline)
    for note in ("landed", "one", "two"):
        inline.replay(note=note, ok=False)
    assert [run["status"] for run in inline.refrain("runs", "--json").data["runs"]] == ["done", "in doubt"]
    assert not ancient.exists()


def test_a_report_shows_the_run_outlines_the_target_and_keeps_page_text_as_text(inline, site):
    place = "position:absolute; left:320px; top:200px; width:128px; height:80px"
    site.serve(f"<h1>{HOSTILE.replace('<', '&lt;')}</h1><button style='{place}' onclick='tell(1)'>Delete</button>")
    inline.write(site.url, '<get role="heading" into="title"/><click name="Delete"/><expect text="Gone"/>')
    run = inline.replay_fails().data["run"]
    page_path = inline.refrain("report").out.strip()
    with sync_playwright() as playwright:
        program = find_browser(os.environ.get("REFRAIN_BROWSER", ""), playwright.chromium.executable_path, headed=False)
        page = playwright.chromium.launch(executable_path=program.path).new_page()
        loaded = []
        page.on("request", lambda request: loaded.append(request.url))
        page.goto(Path(page_path).as_uri())
        assert page.title() == "flow: partly done" and HOSTILE in page.inner_text("body") and len(loaded) == 1
        assert page.locator("figcaption").all_inner_texts() == ["Before", "After", "When it failed"]
        assert page.eval_on_selector_all("img", "all => all.map(each => each.naturalWidth)") == [1280] * 3
        picture, outline = page.locator("img").first.bounding_box(), page.locator(".target").bounding_box()
        assert (outline["x"] - picture["x"]) / picture["width"] == pytest.approx(320 / 1280, abs=0.01)
        assert outline["height"] / picture["height"] == pytest.approx(80 / 800, abs=0.01)
    inline.refrain("report", run[-6:], "--out", "junit.xml")
    suite = etree.parse(inline.folder / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "1") and "Gone" in suite.find("*/failure").text


@pytest.mark.linux
def test_a_schedule_that_could_never_work_is_refused(cli, site):
    cli.write(site.url, '<click name="{{ what }}"/>', '<param name="what"/>')
    assert cli.refrain("schedule", FLOW, "0 7 * * *", ok=False).status == 2
    assert cli.refrain("schedule", FLOW, "0 7 * * *", "--set", "what=Delete", ok=False).status == 3
    assert cli.refrain("schedule", FLOW, "0 25 * * *", "--set", "what=Save", ok=False).status == 2
    assert "--batch '{{ hour }}'" in cli.refrain("schedule", FLOW, "0 7,19 * * *", "--rows", "r.csv").out
    assert "OnCalendar=Mon..Fri" in cli.refrain("schedule", FLOW, "0 7 * * 1-5", "--rows", "r.csv", "--systemd").out


@pytest.mark.linux
def test_a_schedule_wants_a_secret_that_is_stored_for_its_own_site(cli):
    cli.write("https://shop.example/", '<fill name="Password" value="{{ pw }}"/>', '<secret name="pw"/>')
    (state_folder("secrets") / "pw@other.example").write_text("Canary-other")
    wanted = Path(re.search(r'Put "pw" in the file (.*)\.\n', cli.refrain("schedule", FLOW, "@daily").err)[1])
    assert wanted.name == "pw@shop.example_443"
    wanted.write_text("Canary-shop")
    assert "Put" not in cli.refrain("schedule", FLOW, "@daily").err


@pytest.mark.linux
def test_the_walk_through_ends_in_a_line_that_does_the_job(shell):
    page = (Path(__file__).parents[2] / "docs" / "unattended.md").read_text(encoding="utf-8")
    script = "\n".join(re.findall(r"(?s)```sh\n(.*?)```", page.partition("\n## Alerts")[0]))
    with Shop() as shop:
        env = os.environ | {"SHOP": shop.url, "SHOP_PASSWORD": shop.password}
        env["PATH"] = f"{shell.programs}{os.pathsep}{env['PATH']}"
        ran = subprocess.run(["sh", "-ec", script], cwd=shell.folder, env=env, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        line = ran.stdout.splitlines()[-1].removeprefix("0 7 * * 1-5 ")
        assert not shop.orders["A-1041"].reason
        job = subprocess.run(
            ["env", "-i", "PATH=/usr/bin:/bin", "sh", "-c", line], cwd="/", capture_output=True, text=True
        )
        assert (job.returncode, job.stdout + job.stderr) == (0, "")
        assert shop.orders["A-1041"].reason == f"Late ({time.strftime('%Y-%m-%d')})"
