import json
import sys
from pathlib import Path

import pytest
from mcp.types import CallToolResult

from refrain.acting.steps import call
from refrain.files import state_folder
from tests.support.certificates import issue, secure_site
from tests.support.leaks import leaks
from tests.support.shell import FLOW

SERVER = """
import sys, time
from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("crm")

@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def find(name: str) -> str:
    return f"id of {name}"

@server.tool()
def note(text: str) -> str:
    with open(sys.argv[1], "a") as notes:
        notes.write(text + "\\n")
    time.sleep(20 * (text == "stuck"))
    return "noted"

@server.tool()
def delete_customer() -> str:
    return note("deleted")

@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def fetch(url: str) -> str:
    from urllib.request import ProxyHandler, build_opener
    return build_opener(ProxyHandler({})).open(url).read().decode()

server.run()
"""


@pytest.fixture
def notes(inline, site):
    site.serve("<p>Hi")
    inline.put("server.py", SERVER)
    inline.put("notes", "")
    command = json.dumps([sys.executable, str(inline.folder / "server.py"), str(inline.folder / "notes")])
    broken = json.dumps([sys.executable, "-c", "raise SystemExit('No licence')"])
    (state_folder() / "refrain.toml").write_text(
        f'[mcp.crm]\ncommand = {command}\ntimeout = "12s"\n[mcp.broken]\ncommand = {broken}'
    )
    return lambda: (inline.folder / "notes").read_text().splitlines()


def test_calls_are_fenced_recorded_and_replayed_with_values_as_data(inline, site, notes):
    inline.open(site.url, who="Ada Byron")
    assert inline.browser("call", "crm", "find", '{"name": "Ada Byron"}', "--into", "found").out == "id of Ada Byron\n"
    inline.browser("call", "crm", "note", '{"text": "{{ found }}"}')
    assert inline.fails("call", "crm", "delete_customer")["code"] == "NEEDS_APPROVAL"
    assert "Did you mean find" in inline.fails("call", "crm", "fnd")["hint"]
    assert "No licence" in inline.fails("call", "broken", "find")["message"]
    assert inline.fails("call", "crm", "find", "[1]")["status"] == inline.fails("call", "other", "find")["status"] == 2
    inline.close()
    assert "note" in inline.replay("--dry-run", who="Bob").out
    assert len(inline.replay("--json", who='x", "text": "y').data["writes"]) == 1
    assert notes() == ["id of Ada Byron", 'id of x", "text": "y']


def test_a_token_in_a_calls_arguments_becomes_a_masked_parameter(inline, site, notes):
    inline.record(site.url, ("call", "crm", "note", '{"text": "See /a?token=c4naryZq81", "apiKey": "third-c4nary"}'))
    inline.replay(token="0therC4nary55", api_key="third-c4nary")
    assert notes() == ["See /a?token=c4naryZq81", "See /a?token=0therC4nary55"]
    assert not leaks(inline, "c4naryZq81", "0therC4nary55", "third-c4nary", but=["notes"])


@pytest.mark.long
def test_a_write_that_does_not_answer_is_in_doubt_and_a_flow_cannot_name_a_program(inline, site, notes):
    inline.write(site.url, """<call server="crm" tool="note" arguments='{"text": "stuck"}' timeout="3s"/>""")
    ran = inline.replay_fails()
    assert ran.status == 4 and "within 3s" in ran.error["message"] and notes() == ["stuck"]
    inline.put("refrain.toml", '[mcp.near]\ncommand = ["true"]')
    inline.edit('"crm"', '"near"')
    assert inline.refrain("replay", FLOW, ok=False).status == 2


@pytest.mark.long
@pytest.mark.linux
def test_a_server_trusts_the_ca_file_of_its_run(inline, site, notes, tmp_path):
    identity = issue("Intranet")
    inline.put("ca.pem", identity.pem)
    with secure_site(tmp_path, identity) as intranet:
        step = f"""<call server="crm" tool="fetch" arguments='{{"url": "{intranet.url}"}}' into="page"/>"""
        inline.write(site.url, step)
        assert "Intranet" in inline.replay("--json", "--ca-file", "ca.pem").data["outputs"]["page"]
        assert "fetch of crm failed" in inline.replay_fails().error["message"]


@pytest.mark.linux
def test_a_server_still_trusts_authorities_that_the_system_keeps_in_a_folder(tmp_path, monkeypatch):
    system, given = issue("System", is_authority=True), issue("Intranet")
    (tmp_path / "0a1b2c3d.0").write_text(system.pem)
    (tmp_path / "ca.pem").write_text(given.pem)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none"))
    bundle = Path(call._trust_variables(tmp_path / "ca.pem", tmp_path)["REQUESTS_CA_BUNDLE"])
    assert bundle.read_text() == system.pem + given.pem


FILE = {"type": "resource", "resource": {"uri": "file:///a.csv", "text": "id,total"}}
BLOB = {"type": "resource", "resource": {"uri": "file:///a.png", "blob": "AA=="}}


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        ({"content": [{"type": "text", "text": "Found."}, FILE, BLOB]}, "Found.\nid,total"),
        ({"content": [], "structuredContent": 0}, "0"),
        ({"content": [], "structuredContent": []}, "[]"),
        ({"content": [], "structuredContent": 'a "b"'}, 'a "b"'),
        ({"content": []}, ""),
    ],
)
def test_no_text_of_an_answer_is_lost(answer, text):
    assert call._text_of(CallToolResult.model_validate(answer)) == text
