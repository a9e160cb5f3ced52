"""Ways round the fence: by another verb, by a request, by a redirect, or with a secret."""

import re
import subprocess
from pathlib import Path

import pyotp
import pytest

from refrain.files import state_folder
from tests.support.scenario import button
from tests.support.shell import FLOW
from tests.support.site import redirect

SAMPLE = (Path(__file__).parents[3] / "recordings" / "refrain.sample.toml").read_text(encoding="utf-8")
FORM = "<form onsubmit='tell(1); return false'>{}</form>"
WAYS = {
    "a click": (button("Pay now"), [("click", "button")]),
    "a double click": (button("确认支付"), [("dblclick", "button")]),
    "a part of the button": ("<button onclick='tell(1)'><b>$</b> Pay</button>", [("click", "b")]),
    "a label for the button": ("<label for=b>Go</label><button id=b aria-label=Pay onclick='tell(1)'>x</button>", [("click", "label")]),
    "a download": (button("Pay"), [("download", "button", "x.txt")]),
    "an upload": (button("Pay"), [("upload", "button", "refrain.toml")]),
    "a drag in place": (button("Pay"), [("drag", "button", "--by", "1,0")]),
    "Enter": (FORM.format("<input><button>Pay</button>"), [("click", "input"), ("press", "Enter")]),
    "Enter with a modifier": (FORM.format("<input><button>Pay</button>"), [("click", "input"), ("press", "Control+Enter")]),
    "a frame": ('<iframe srcdoc="<button onclick=parent.tell(1)>Delete all</button>"></iframe>', [("click", "button")]),
    "a confirm": ("<button onclick=\"confirm('Delete all rows?') && tell(1)\">Tidy</button>", [("click", "button"), ("dialog", "accept")]),
    "OK": (f"<div role=dialog><p>Pay $5?</p>{button('OK')}</div>", [("click", "button")]),
    "a select that acts": ("<select onchange='tell(1)'><option>--<option>Delete selected</select>", [("select", "select", "Delete selected")]),
    "a script": (button("Pay"), [("eval", "document.querySelector('button').click()")]),
    "a request behind a mild label": ("<button onclick=\"fetch('/api/payments', {method: 'POST'})\">Next</button>", [("click", "button")]),
    "a request on hover": ("<p onmouseover=\"fetch('/api/payments', {method: 'POST'})\">Hi", [("hover", "p")]),
}  # fmt: skip


@pytest.mark.parametrize("way", WAYS)
def test_what_the_sample_policy_forbids_never_runs(quick, site, way):
    page, (*before, last) = WAYS[way]
    site.serve(page)
    quick.put("refrain.toml", SAMPLE)
    quick.open(site.url, "--allow-irreversible")
    for step in before:
        quick.browser(*step)
    error = quick.fails(*last)
    assert (error["code"], error["status"], site.posts) == ("FORBIDDEN", 3, [])


def test_typed_line_breaks_and_script_addresses_set_nothing_off(quick, site):
    site.serve(FORM.format("<input><button>Pay</button>"))
    quick.open(site.url)
    for step in (
        ("type", "input", "a\n"),
        ("fill", "input", "a\r"),
        ("goto", "javascript:tell(1)"),
        ("goto", "data:text/html,<script>1</script>"),
    ):
        quick.browser(*step, ok=False)
    assert site.posts == [] and quick.browser("get", "url").out.startswith(site.url)


@pytest.mark.parametrize(
    "step",
    [
        '<click name="Pay" effect="read"/>',
        '<click name="Next"><expect request="POST /api/payments"/></click>',
        '<include file="part.xml"/>',
    ],
)
def test_a_forbidden_step_stops_a_replay_before_its_first_whatever_the_flow_says(cli, site, step):
    site.serve(button("Save") + button("Pay"))
    state_folder().joinpath("refrain.toml").write_text(SAMPLE, encoding="utf-8")
    cli.put("refrain.toml", '[fence]\nallow = ["Pay"]')  # the stricter rule wins
    cli.put("part.xml", '<flow format="1"><click name="Pay"/></flow>')
    cli.write(site.url, f'<click name="Save"/>{step}')
    assert cli.replay_fails().error["code"] == "FORBIDDEN" and site.told == []
    assert cli.refrain("promote", FLOW, "--yes", ok=False).status == 3


def test_confirm_and_allow_rules_move_a_step_between_tiers(quick, site):
    site.serve(
        button("Recalculate")
        + button("Remove")
        + button("Remove all")
        + "<button onclick=\"fetch('/close', {method: 'POST'})\">Next</button>"
    )
    quick.put("refrain.toml", '[fence]\nconfirm = ["recalculate", {request = "POST /close"}]\nallow = ["Remove"]')
    quick.open(site.url)
    for label in ("Recalculate", "Remove all", "Next"):
        assert quick.fails("click", f"text={label}")["code"] == "NEEDS_APPROVAL"
    quick.browser("click", "text=Remove")
    assert site.posts == [("/told", "Remove")]


def test_a_step_that_turns_out_to_delete_is_marked(quick, site):
    site.serve("<button onclick=\"fetch('/items/7/delete', {method: 'POST'})\">Tidy</button>")
    assert 'effect="irreversible"' in quick.record(site.url, ("click", "button"))


def test_a_job_stays_within_the_allowed_origins(quick, site):
    seen = []
    page = "<a href=ELSEWHERE/far>Away</a><a href=/hop>Hop</a><button onclick=\"window.open('ELSEWHERE/far')\">Pop</button>"
    site.serve(
        {
            "/": page,
            "/hop": lambda _: redirect(f"{site.elsewhere}/landing"),
            "/landing": button("Save"),
            "/far": lambda _: seen.append(1) or "",
        }
    )
    quick.put("refrain.toml", f'[fence]\norigins = ["{site.url}"]')
    assert quick.fails("open", f"{site.elsewhere}/far")["code"] == "FORBIDDEN"
    quick.open(site.url)
    for step in (("goto", f"{site.elsewhere}/far"), ("click", "text=Away"), ("click", "text=Pop")):
        assert quick.fails(*step)["code"] == "FORBIDDEN"
    assert quick.fails("click", "text=Hop")["code"] == quick.fails("click", "text=Save")["code"] == "FORBIDDEN"
    assert seen == site.told == []


def test_a_secret_is_typed_only_where_it_was_recorded(quick, site):
    field = "<label>Key <input type=password name=key oninput='tell(location.hostname)'></label>"
    site.serve({"/": field})
    quick.env["REFRAIN_SECRET_KEY"] = "Canary-origin-77"
    quick.open(site.url, "--secret", "key")
    quick.browser("fill", "input", "{{ key }}")
    quick.browser("goto", site.elsewhere)
    assert (
        quick.fails("fill", "input", "{{ key }}")["code"]
        == quick.fails("fill", "input", "Canary-origin-77")["code"]
        == "FORBIDDEN"
    )
    assert quick.fails("goto", site.elsewhere + "/?k={{ key }}")["code"] == "FORBIDDEN"
    quick.browser("undo")
    quick.close()
    quick.replay("--base-url", site.elsewhere)
    assert site.told == ["127.0.0.1", "localhost"]
    for page in (lambda request: redirect(site.elsewhere + "/far"), "<iframe src=ELSEWHERE/far></iframe>"):
        site.serve({"/": page, "/far": field})
        assert quick.replay_fails().error["code"] == "FORBIDDEN" and site.told == []
    quick.record(site.url, ("fill", "input", "Canary-origin-77"))
    assert f'<secret name="key" origin="{site.elsewhere}"/>' in quick.flow
    quick.replay()


def test_secrets_come_from_files_and_the_keyring(shell, site):
    site.serve("<input aria-label=Key oninput='tell(this.value)'>")
    shell.write(site.url, '<fill name="Key" value="{{ key }}"/>', '<secret name="key"/>')
    shell.put(
        "ring.py",
        "import keyring.backend\nclass Ring(keyring.backend.KeyringBackend):\n priority = 1\n set_password = None\n def get_password(self, *key): return {('refrain', 'key'): 'from the keyring'}.get(key)",
    )
    shell.env |= {"PYTHONPATH": str(shell.folder), "PYTHON_KEYRING_BACKEND": "ring.Ring"}
    shell.replay()
    state_folder("secrets").joinpath("key@127.0.0.1").write_text("for this host\n")
    shell.replay()
    shell.put("key.txt", "\ufefffrom a file\r\n")
    shell.env["REFRAIN_SECRET_KEY_FILE"] = "key.txt"
    shell.replay()
    assert site.told == ["from the keyring", "for this host", "from a file"]


def test_a_secret_can_be_piped_in(shell, site):
    site.serve("<label>Token <input name=token oninput='tell(this.value)'></label>")
    shell.open(site.url)
    argv = [shell.programs / "browser", "fill", "input", "--stdin"]
    said = subprocess.run(argv, input="Canary {{ 7 }} piped\n", capture_output=True, text=True, check=True)
    assert shell.fails("fill", "input", "--stdin")["status"] == shell.fails("fill", "input")["status"] == 2
    assert 'value="{{ token }}"' in shell.close() and site.told == ["Canary {{ 7 }} piped"]
    assert "Canary" not in shell.flow + said.stdout + said.stderr


def test_a_one_time_code_is_part_of_signing_in(quick, site):
    codes = pyotp.TOTP(seed := "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP")
    site.serve({
        "/": "<h1>Sign in</h1><form method=post action=/in><label>Password <input type=password name=password></label><button>Sign in</button></form>",
        "POST /in": "<form method=post action=/code><label>Code <input name=code></label><button>Verify</button></form>",
        "POST /code": lambda request: "<h1>Welcome</h1>" if codes.verify(request.query["code"], valid_window=1) else "No",
    })  # fmt: skip
    quick.env |= {"REFRAIN_SECRET_SEED": seed, "REFRAIN_SECRET_PASSWORD": "Canary-code-55"}
    quick.open(site.url, "--secret", "seed")
    for step in (
        ("fill", "input", "Canary-code-55"),
        ("click", "button"),
        ("fill", "input", "{{ seed | totp }}"),
        ("click", "button"),
    ):
        quick.browser(*step)
    assert re.search(r"(?s)<setup.*seed \| totp.*Verify.*</setup>", quick.close())
    assert quick.replay("--json").data["writes"] == []


def test_pictures_show_no_secret(quick, site):
    def picture(secret):
        site.serve(
            "<body style='font: 20px monospace; caret-color: transparent'><input style='font: inherit; caret-color: inherit' oninput='echo.textContent = this.value'><p id=echo>"
        )
        quick.env["REFRAIN_SECRET_KEY"] = secret
        quick.open(site.url, "--secret", "key")
        quick.browser("fill", "input", "{{ key }}")
        path = Path(quick.browser("screenshot").out.strip())
        quick.browser("close", "--discard")
        return path.read_bytes()

    assert picture("Canary-one-1234") == picture("WWWWWW_two_9876") != picture("Short-3")
