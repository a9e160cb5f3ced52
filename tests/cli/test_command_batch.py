"""Several commands in one call."""

import json
import random
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from refrain.cli.command_batch import MOST_COMMANDS, commands_of
from refrain.cli.session_commands import DESKTOP_PARSER, PARSER
from refrain.errors import RefrainError
from refrain.session import MOST_PIPED, PIPED
from tests.support.shell import FLOW, eventually
from tests.support.site import Answer, redirect

MENU = "<nav><a href=/>Home</a> <a href=/help>Help</a></nav>"
SIGN_IN = """<h1>Sign in</h1><form method=post action=/in><label>User <input name=u></label>
<label>Password <input type=password name=p></label><button>Sign in</button></form>"""
NOTES = """<h1>Notes</h1><label>Note <input id=note></label><button onclick='tell(note.value)'>Save</button>
<button onclick="tell('deleted')">Delete</button>"""
PAGES = {"/": MENU + SIGN_IN, "POST /in": redirect("/notes"), "/notes": MENU + NOTES, "/help": "<h1>Help</h1>"}
SIGNING_IN = ("fill label=User ops", "fill label=Password Canary-batch-9", "click 'role=button[name=\"Sign in\"]'")


def read(*argv, piped="", parser=PARSER):
    return commands_of(parser.parse(["batch", *argv], Path(), {PIPED: piped}), parser)


@pytest.mark.parametrize("seed", range(20))
def test_a_text_is_the_same_in_each_form(seed):
    chance = random.Random(seed)
    text = "".join(chance.choices(" ab#$*;|&é{}[]-\t\"'", k=chance.randrange(1, 12))) + r"C:\new"
    words = ["fill", "#a", "--", text]
    line = shlex.join(words)
    forms = [
        read(line),
        read("--stdin", piped=f"# A note\r\n\r\n{line}\r\n"),
        read("--stdin", piped=json.dumps([words])),
    ]
    assert [[each.text("text") for each in form] for form in forms] == [[text]] * 3
    assert not any(PIPED in form[0].environment for form in forms)


def test_quotes_may_follow_an_equals_sign():
    lines = ("click text='Sign in'", 'click role=button[name="Save"]', """click "text=O'Neil's" --row='A 1'""")
    assert [each.text("target") for each in read(*lines)] == ["text=Sign in", "role=button[name=Save]", "text=O'Neil's"]


def test_the_batchs_options_are_each_commands_defaults():
    first, second = read("--timeout", "3s", "desktop click text=A", "click text=B --timeout 1s", parser=DESKTOP_PARSER)
    assert [(each.surface, each.text("timeout")) for each in (first, second)] == [("desktop", "3s"), ("desktop", "1s")]


@pytest.mark.parametrize(
    ("argv", "piped", "words"),
    [
        ((), "", "needs its commands"),
        (("--stdin", "back"), "back", "needs its commands"),
        (("--stdin",), "\n# Nothing\n", "this one has 0"),
        (("back",) * (MOST_COMMANDS + 1), "", "this one has 201"),
        (("--stdin",), " " * MOST_PIPED + "back", "up to 1,000,000 bytes"),
        (("--stdin",), "fill #a M\ufffdller", "not UTF-8"),
        (("--stdin",), "[back]", "starts like JSON"),
        (("--stdin",), '["back"]', "a list of texts"),
        (("--stdin",), '[["fill", "#a", 5]]', "a list of texts"),
        (("--stdin",), "[[]]", "empty"),
        (("back", " "), "", "Command 2 is not valid, so none was run: It is empty"),
        (("back", "clik a"), "", "Command 2 is not valid"),
        (("fill #a Canary's",), "", "never closed"),
        ((r'fill #a "a \"Canary\""',), "", "does not escape"),
        (("fill #a O'Canary's",), "", "inside a word"),
        (("fill #a 'Canary''s'",), "", "inside a word"),
        (("fill #a 'rock'n'Canary'",), "", "inside a word"),
        (('fill #a {"Canary":1}',), "", "inside a word"),
        (("fill #a two Canary",), "", "too many arguments"),
        (("fill #a --stdin",), "", "--stdin is only for the batch"),
        (("back --session other",), "", "--session is only for the batch"),
        (("back --json",), "", "--json is only for the batch"),
        (("back --help",), "", "asks for help"),
        (("batch back",), "", "cannot be in a batch"),
        (("resume",), "", "cannot be in a batch"),
        (("back", "open a.example"), "", "Only the first"),
        (("close", "back"), "", "Only the last"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_batch_that_cannot_be_read_is_refused(argv, piped, words):
    with pytest.raises(RefrainError) as refusal:
        read(*argv, piped=piped)
    assert words in refusal.value.message and refusal.value.exit_status == 2
    assert "Canary" not in refusal.value.message + refusal.value.hint


def test_the_name_of_a_secret_that_was_not_declared_is_never_tried_as_the_password(inline, site):
    site.serve(PAGES)
    inline.open(site.url)
    refusal = inline.fails("batch", "fill label=Password '{{ password }}'", "press Enter")
    assert refusal["code"] == "INVALID_INPUT" and "--secret" in refusal["hint"]
    assert inline.browser("eval", "document.forms[0].p.value.length", "--allow-irreversible").out.startswith("0")


def test_a_batch_records_what_its_commands_would_alone(inline, site):
    site.serve(PAGES)
    job = (*SIGNING_IN, "fill label=Note first", "click text=Save")
    alone = inline.record(site.url, *map(shlex.split, job), note="first")
    opening = f"open {site.url} --out {FLOW} --force --allow-irreversible --set note=first"
    ran = inline.browser("batch", opening, *job, "close")
    assert site.told == ["first"] * 2
    assert alone == re.sub(r' seen="s\d+"', "", inline.flow.partition("  <evidence>")[0])
    assert "Canary" not in ran.said + inline.flow and "ref=" not in ran.out
    assert "wrote: POST /in 30" in ran.out and "is now the secret" in ran.err and ran.out.endswith(f"{FLOW}\n")


def test_a_batch_does_not_repeat_what_its_refs_said(inline, site):
    site.serve(PAGES)
    user = inline.open(site.url).ref("User")
    assert inline.browser("batch", f"fill {user} ok", "press End").out == "ok\n"
    assert inline.browser("batch", "fill label=User ok", f"get value {user}").out == 'filled textbox "User"\nok\n'
    assert inline.browser("batch", f"fill {user} a", "click text=No --timeout 50ms", ok=False).out.startswith("filled")


def test_a_batch_stops_at_a_failure_and_says_how_far_it_came(inline, site):
    site.serve(PAGES)
    help_ref = inline.open(site.url).ref("Help")
    assert inline.fails("batch", "fill label=User ops", "clik text=Help")["delivered"] == "no"
    assert inline.browser("get", "value", "label=User").out == "\n"

    typed = inline.fails("batch", "fill label=User ops", "click text=Nothing --timeout 50ms")
    assert (typed["code"], typed["status"], typed["retry"]) == ("NOT_FOUND", 1, "unsafe")

    held = inline.browser("batch", *SIGNING_IN, "click text=Delete", "click text=Save", ok=False)
    assert held.status == 4 and "NEEDS_APPROVAL: Command 4 of 5 (click): Held" in held.err and site.told == []
    assert "The first 3 are done" in held.err and "Canary" not in held.said
    assert "url: /notes" in held.out and "heading: Notes" in held.out

    done = inline.browser("batch", f"click {held.ref('Save')}", "click @e999", "--json", ok=False)
    assert done.data["failed"] == {"number": 2, "delivered": "no"} and done.error["delivered"] == "yes"
    assert [each["writes"] for each in done.data["results"]] == [["POST /told 200"]] and site.told == [""]

    last = inline.browser("batch", "reload", f"click {help_ref}", "get url")
    assert last.out.splitlines() == ['clicked link "Help"', "url: /help", f"{site.url}/help", '- heading "Help"']


@pytest.mark.posix
def test_a_piped_batch_opens_a_session_and_ctrl_c_keeps_its_later_commands_from_running(shell, site):
    site.serve({"/": NOTES, "POST /told": Answer(delay=1)})
    script = f"open {site.url}\nfill label=Note 'two words'\n"
    subprocess.run(
        [shell.programs / "browser", "batch", "--stdin"], input=script.encode(), cwd=shell.folder, check=True
    )
    with shell.start("browser", "batch", "click text=Save", "fill label=Note later", "click text=Save") as client:
        eventually(lambda: site.told)
        client.send_signal(signal.SIGINT)
    assert shell.browser("get", "value", "label=Note").out == "two words\n" and site.told == ["two words"]
