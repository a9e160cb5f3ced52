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
@pytest.mark.one_in(3)
def test_what_the_sample_policy_forbids_never_runs(inline, site, way):
    page, (*before, last) = WAYS[way]
    site.serve(page)
    inline.put("refrain.toml", SAMPLE)
    inline.open(site.url, "--allow-irreversible")
    for step in before:
        inline.browser(*step)
    error = inline.fails(*last)
    assert (error["code"], error["status"], site.posts) == ("FORBIDDEN", 3, [])


def test_typed_line_breaks_and_script_addresses_set_nothing_off(inline, site):
    site.serve(FORM.format("<input><button>Pay</button>"))
    inline.open(site.url)
    for step in (
        ("type", "input", "a\n"),
        ("fill", "input", "a\r"),
        ("goto", "javascript:tell(1)"),
        ("goto", "data:text/html,<script>1</script>"),
    ):
        inline.browser(*step, ok=False)
    assert site.posts == [] and inline.browser("get", "url").out.startswith(site.url)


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


def test_confirm_and_allow_rules_move_a_step_between_tiers(inline, site):
    site.serve(
        button("Recalculate")
        + button("Remove")
        + button("Remove all")
        + "<button onclick=\"fetch('/close', {method: 'POST'})\">Next</button>"
    )
    inline.put("refrain.toml", '[fence]\nconfirm = ["recalculate", {request = "POST /close"}]\nallow = ["Remove"]')
    inline.open(site.url)
    for label in ("Recalculate", "Remove all", "Next"):
        assert inline.fails("click", f"text={label}")["code"] == "NEEDS_APPROVAL"
    inline.browser("click", "text=Remove")
    assert site.posts == [("/told", "Remove")]


def test_a_step_that_turns_out_to_delete_is_marked(inline, site):
    site.serve("<button onclick=\"fetch('/items/7/delete', {method: 'POST'})\">Tidy</button>")
    assert 'effect="irreversible"' in inline.record(site.url, ("click", "button"))


def test_a_job_stays_within_the_allowed_origins(inline, site):
    seen = []
    page = "<a href=ELSEWHERE/far>Away</a><a href=/hop>Hop</a><button onclick=\"window.open('ELSEWHERE/far')\">Pop</button>"
    site.serve(
        {
            "/": page,
            "/hop": lambda _: redirect(f"{site.elsewhere}/landing"),
            "/landing": lambda _: seen.append(2) or "",
            "/far": lambda _: seen.append(1) or "",
        }
    )
    inline.put("refrain.toml", f'[fence]\norigins = ["{site.url}"]')
    assert inline.fails("open", f"{site.elsewhere}/far")["code"] == "FORBIDDEN"
    inline.open(site.url)
    for step in (("goto", f"{site.elsewhere}/far"), ("click", "text=Away"), ("click", "text=Pop")):
        assert inline.fails(*step)["code"] == "FORBIDDEN"
    assert inline.fails("click", "text=Hop")["code"] == "FORBIDDEN"
    assert seen == site.told == []


def test_a_secret_is_typed_only_where_it_was_recorded(inline, site):
    field = "<label>Key <input type=password name=key oninput='tell(location.hostname)'></label>"
    site.serve({"/": field})
    inline.env["REFRAIN_SECRET_KEY"] = "Canary-origin-77"
    inline.open(site.url, "--secret", "key")
    inline.browser("fill", "input", "{{ key }}")
    inline.browser("goto", site.elsewhere)
    assert (
        inline.fails("fill", "input", "{{ key }}")["code"]
        == inline.fails("fill", "input", "Canary-origin-77")["code"]
        == "FORBIDDEN"
    )
    assert inline.fails("goto", site.elsewhere + "/?k={{ key }}")["code"] == "FORBIDDEN"
    inline.browser("undo")
    inline.close()
    inline.replay("--base-url", site.elsewhere)
    assert site.told == ["127.0.0.1", "localhost"]
    for page in (lambda request: redirect(site.elsewhere + "/far"), "<iframe src=ELSEWHERE/far></iframe>"):
        site.serve({"/": page, "/far": field})
        assert inline.replay_fails().error["code"] == "FORBIDDEN" and site.told == []
    inline.record(site.url, ("fill", "input", "Canary-origin-77"))
    assert f'<secret name="key" origin="{site.elsewhere}"/>' in inline.flow
    inline.replay()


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


def test_a_one_time_code_is_part_of_signing_in(inline, site):
    codes = pyotp.parse_uri(seed := "otpauth://totp/x?secret=JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP&period=2")
    site.serve({
        "/": "<h1>Sign in</h1><form method=post action=/in><label>Password <input type=password name=password></label><button>Sign in</button></form>",
        "POST /in": "<form method=post action=/code><label>Code <input name=code></label><button>Verify</button></form>",
        "POST /code": lambda request: "<h1>Welcome</h1>" if codes.verify(request.query["code"], valid_window=30) else "No",
    })  # fmt: skip
    inline.env |= {"REFRAIN_SECRET_SEED": seed, "REFRAIN_SECRET_PASSWORD": "Canary-code-55"}
    inline.open(site.url, "--secret", "seed")
    for step in (
        ("fill", "input", "Canary-code-55"),
        ("click", "button"),
        ("fill", "input", "{{ seed | totp }}"),
        ("click", "button"),
    ):
        inline.browser(*step)
    assert re.search(r"(?s)<setup.*seed \| totp.*Verify.*</setup>", inline.close())
    assert inline.replay("--json").data["writes"] == []
    assert len({body for path, body in site.posts if path == "/code"}) == 2


def test_pictures_show_no_secret(inline, site):
    def picture(secret):
        site.serve(
            "<body style='font: 20px monospace; caret-color: transparent'><input style='font: inherit; caret-color: inherit' oninput='echo.textContent = this.value'><p id=echo>"
        )
        inline.env["REFRAIN_SECRET_KEY"] = secret
        inline.open(site.url, "--secret", "key")
        inline.browser("fill", "input", "{{ key }}")
        path = Path(inline.browser("screenshot").out.strip())
        inline.browser("close", "--discard")
        return path.read_bytes()

    assert picture("Canary-one-1234") == picture("WWWWWW_two_9876") != picture("Short-3")
