"""Bad input gets exit 2 and one clear message, before any browser starts."""

import codecs

import pytest

from refrain.flow import grammar
from refrain.flow.reader import read_flow
from tests.support.shell import FLOW


@pytest.fixture(autouse=True)
def no_browser(own_home, monkeypatch):
    """Starting one would end in BROWSER_UNAVAILABLE, with another exit status."""
    monkeypatch.setenv("REFRAIN_BROWSER", "/no/such/browser")


def flow(body):
    return f'<flow format="1" name="job">\n<open url="http://127.0.0.1:1/"/>\n{body}\n</flow>'


BAD_FLOWS = {
    "broken": (flow('<click name="Save">'), 4, "not well-formed"),
    "ampersand": (flow('<click name="R&D"/>'), 3, "&amp;"),
    "empty": ("", 1, "is empty"),
    "not a flow": ("<html/>", 1, "not a flow"),
    "unknown step": (flow('<clik name="Save"/>'), 3, "Did you mean <click>?"),
    "unknown attribute": (flow('<click nmae="Save"/>'), 3, 'Did you mean "name"?'),
    "bad value": (flow('<click name="Save" effect="wrote"/>'), 3, '"read", "write" or "irreversible"'),
    "no target": (flow("<click/>"), 3, "has no target"),
    "no value": (flow('<fill name="Note"/>'), 3, 'needs the attribute "value"'),
    "empty check": (flow("<expect/>"), 3, "checks nothing"),
    "loose text": (flow('<fill name="Note" value="">hello</fill>'), 3, "loose text"),
    "newer format": ('<flow format="3">\n<teleport/></flow>', 1, "Upgrade Refrain"),
    "no format": ("<flow/>", 1, "needs a format"),
    "dtd": (
        '<?xml version="1.0"?>\n<!DOCTYPE flow [<!ENTITY x SYSTEM "file:///no/such/file">]>\n' + flow("&x;"),
        2,
        "DTD",
    ),
    "no open": ('<flow format="1">\n<click name="Save"/></flow>', 2, "must be <open>"),
    "unknown name": (flow('<param name="order" default=""/>\n<goto url="/{{ oder }}"/>'), 4, "Did you mean order?"),
    "used before read": (flow('<goto url="/{{ x }}"/>\n<get name="A" into="x"/>'), 3, "not a parameter"),
    "open braces": (flow('<goto url="/{{ order"/>'), 3, "never closed"),
    "bad expression": (flow('<goto url="/{{ 1 + }}"/>'), 3, "not a valid expression"),
    "declared twice": (flow('<param name="a"/>\n<secret name="a"/>'), 4, "declared twice"),
    "secret in css": (flow('<secret name="a"/><click css="#{{ a }}"/>'), 3, "cannot be put into css"),
    "script address": (flow('<goto url="javascript:alert(1)"/>'), 3, "not a web address"),
    "unknown key": (flow('<press key="Entre"/>'), 3, "Did you mean Enter?"),
    "missing upload": (flow('<upload name="A" file="nothing.pdf"/>'), 3, "no file"),
    "missing parameter": (flow('<param name="order" example="A 1"/>'), 3, "--set order='A 1'"),
    "missing secret": (flow('<secret name="pin"/>'), 3, "REFRAIN_SECRET_PIN"),
    "too deep": (flow("<goal>" * 20 + "</goal>" * 20), 3, f"limit of {grammar.MAX_DEPTH}"),
    "far too deep": (flow("<goal>" * 5000 + "</goal>" * 5000), 3, f"limit of {grammar.MAX_DEPTH}"),
    "too many steps": (flow("<back/>\n" * grammar.MAX_STEPS), grammar.MAX_STEPS + 2, "limit of 20,000"),
    "too large": (flow(f"<!-- {'x' * grammar.MAX_BYTES} -->"), 3, "limit of 16 MiB"),
}


@pytest.mark.parametrize("case", BAD_FLOWS)
def test_a_bad_flow(cli, case):
    text, line, words = BAD_FLOWS[case]
    (cli.folder / FLOW).write_text(text)
    ran = cli.replay(ok=False)
    assert (ran.status, ran.out) == (2, "")
    assert f"{FLOW}:{line}: " in ran.err and words in ran.err
    assert ran.err.count("INVALID_") == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--set", "oder=1"], f'{FLOW}:3: The flow has no parameter "oder".\nHint: Did you mean order?'),
        (["--set", "order"], "NAME=VALUE"),
        (["--set", "order=1", "--set", "order=2"], "twice"),
        (["--set", "order= "], "would fit anything"),
        (["--set", "order=1", "--timeout", "soon"], "not a duration"),
        (["--set", "order=1", "--base-url", "ftp://x"], "not a web address"),
        (["--set", "order=1", "--outputs", "out.xls"], ".csv or .json"),
        (["--sett", "order=1"], "--set"),
    ],
)
def test_a_bad_call(cli, options, words):
    (cli.folder / FLOW).write_text(flow('<param name="order"/>\n<click name="Open" row="{{ order }}"/>'))
    ran = cli.replay(*options, ok=False)
    assert ran.status == 2 and words in ran.err


def test_errors_come_in_the_envelope_from_real_processes(shell):
    ran = shell.run("refrain", "replay", "nothing.xml", "--json", ok=False)
    assert (ran.status, ran.error["code"], ran.error["retry"]) == (2, "INVALID_FLOW", "safe")
    assert {"run", "steps", "writes", "healed", "outputs"} <= ran.data.keys()
    assert shell.fails("clik", "a")["hint"] == "Did you mean `click`?"
    assert "hunter" not in str(shell.fails("fill", "#password", "my", "hunter2"))
    assert shell.fails("status", "--session", "../up")["status"] == 2
    assert "browser fill label=Name Ada" in shell.run("refrain", "browser", "fill", "--help").out


def test_doctor_names_what_is_missing_and_the_fix(shell, monkeypatch):
    ran = shell.run("refrain", "doctor", ok=False)
    assert ran.status == 1 and "/no/such/browser" in ran.out and "REFRAIN_BROWSER" in ran.out
    monkeypatch.delenv("REFRAIN_BROWSER")
    assert "FAILED" not in shell.run("refrain", "doctor").out
    shell.env |= {"PATH": "/nowhere", "PLAYWRIGHT_BROWSERS_PATH": "/nowhere"}
    assert "-m playwright install chromium" in shell.run("refrain", "doctor", ok=False).out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_flow_saved_by_a_windows_editor_reads_the_same(tmp_path, encoding):
    text = flow('<click name="保存"/>')
    (tmp_path / "plain.xml").write_text(text, encoding="utf-8")
    (tmp_path / "saved.xml").write_bytes(codecs.encode(text.replace("\n", "\r\n"), encoding))
    assert read_flow((tmp_path / "saved.xml").read_bytes(), "flow.xml") == read_flow(
        (tmp_path / "plain.xml").read_bytes(), "flow.xml"
    )
