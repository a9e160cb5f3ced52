import asyncio
import json
import re

import jsonschema
import psutil
import pytest

from refrain.errors import RefrainError
from refrain.integrations.model_tools import command_tools
from refrain.session.commands import BROWSER_COMMANDS
from tests.apps.server import PASSWORD
from tests.support.mcp_client import call, connect
from tests.support.scenario import button
from tests.support.shell import FLOW, eventually


def test_a_job_recorded_through_the_server_becomes_a_tool_once_promoted(inline, django):
    inline.env["REFRAIN_SECRET_PASSWORD"] = PASSWORD

    async def agent():
        async with connect(inline) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            withheld = {verb for verb in BROWSER_COMMANDS if f"browser_{verb.replace('-', '_')}" not in tools}
            assert withheld == {"resume", "step", "vars"}
            assert (
                tools["browser_find"].annotations.read_only_hint and tools["browser_eval"].annotations.destructive_hint
            )
            for tool in tools.values():
                jsonschema.Draft202012Validator.check_schema(tool.input_schema)
                assert "allow_irreversible" not in tool.input_schema["properties"]
            given = {"url": django.admin, "out": "add-group.xml", "set": ["group=Editors"], "secret": ["password"]}
            page = (await call(client, "browser_open", **given)).content[0].text
            (server,) = [each for each in psutil.Process().children() if "mcp" in each.cmdline()]
            (driver,) = [each for each in server.children() if "run-driver" in each.cmdline()]
            assert PASSWORD not in driver.environ().values()
            await call(client, "browser_fill", target=re.search(r"Username.*ref=(e\d+)", page)[1], text="ops")
            await call(client, "browser_fill", target="label=Password", text="{{ password }}")
            await call(client, "browser_press", key="Enter")
            await call(client, "browser_click", target='role=link[name="Add"]', row="Groups", goal="Add a group")
            await call(client, "browser_fill", target="label=Name", text="Editors")
            await call(client, "browser_click", target="[name=_save]")
            shot = await call(client, "browser_screenshot")
            assert shot.content[1].data.startswith("iVBOR") and shot.structured_content is None
            assert json.loads(shot.content[2].text)["data"]["path"] == shot.content[0].text.splitlines()[0]
            await call(client, "browser_close")
            await call(client, "flow_add_group", ok=False, group="Too soon")
            async with client.listen(tools_list_changed=True) as changes:
                await asyncio.to_thread(inline.refrain, "promote", "add-group.xml", "--yes")
                await asyncio.wait_for(anext(aiter(changes)), 20)
            tool = (await client.list_tools()).tools[0]
            assert (tool.name, tool.input_schema["required"]) == ("flow_add_group", ["group"])
            assert "Add a group" in tool.description
            done = await call(client, "flow_add_group", group="审核 & Co")
            assert len(done.structured_content["data"]["writes"]) == 1
            lacking = (await call(client, "flow_add_group", ok=False)).content[0].text
            assert '"group"' in lacking and "retry: safe" in lacking and "--set" not in lacking

    asyncio.run(agent())
    assert django.groups() == ["Editors", "审核 & Co"]
    assert "--set group=VALUE" in inline.refrain("flows", "GROUP").out and not inline.refrain("flows", "refund").out
    promoted = inline.folder / "recordings/promoted/add-group.xml"
    promoted.write_text(promoted.read_text().replace('"ops"', '"root"'))
    listing = inline.refrain("flows", "--json").data
    assert listing["flows"] == [] and "has been changed" in listing["notes"][0]


@pytest.mark.linux
def test_only_a_person_approves_and_a_client_that_leaves_loses_no_step(shell, site):
    site.serve(button("Delete account"))
    assert shell.refrain("mcp", "--folder", "jobs", ok=False).status == 2
    (shell.folder / "jobs").mkdir()

    async def agent():
        async with connect(
            shell, "--app", "galculator", "--folder", "jobs", "--profile", "own", mode="legacy"
        ) as client:
            assert "desktop_click" in {tool.name for tool in (await client.list_tools()).tools}
            other = await call(client, "desktop_open", ok=False, command=["mousepad"], virtual=True)
            assert "FORBIDDEN" in other.content[0].text
            assert "NO_SESSION" in (await call(client, "browser_snapshot", ok=False)).content[0].text
            other = await call(client, "browser_open", ok=False, url=site.url, profile="bank")
            assert "FORBIDDEN" in other.content[0].text
            await call(client, "browser_open", url=site.url, profile="own")
            await call(client, "browser_click", ok=False, target="button", allow_irreversible=True)
            held = (await call(client, "browser_click", ok=False, target="button")).structured_content["error"]
            assert held["code"] == "NEEDS_APPROVAL" and "--allow" not in held["hint"] and site.told == []
            shell.at_terminal("approve", re.search(r"approve (\w+)", held["hint"])[1], answer="y")
            await call(client, "browser_click", target="button")
            await call(client, "desktop_open", command=["galculator"], virtual=True)
            assert 'button "7"' in (await call(client, "desktop_snapshot")).content[0].text

    asyncio.run(agent())
    assert site.told == ["Delete account"]
    eventually(lambda: list(shell.folder.glob("jobs/recordings/drafts/*.xml")))


def test_a_flows_parameter_reaches_no_further_than_a_verb(inline, site):
    site.serve('<label>Scan <input type=file onchange="files[0].text().then(tell)"></label>')
    inline.put("scan.txt", "inside")
    inline.put("../private.txt", "outside")
    head = f'<param name="site" default="{site.url}"/><param name="scan" example="scan.txt"/>'
    inline.write("{{ site }}/", '<upload name="Scan" file="{{ scan }}" effect="write"/>', head)
    inline.refrain("promote", FLOW, "--yes")

    async def agent():
        async with connect(inline) as client:
            for values in ({"scan": "../private.txt"}, {"scan": "scan.txt", "site": inline.folder.as_uri()}):
                assert "FORBIDDEN" in (await call(client, "flow_flow", ok=False, **values)).content[0].text
            await call(client, "flow_flow", scan="scan.txt", site=site.url)

    asyncio.run(agent())
    assert site.told == ["inside"]


def test_two_flows_never_share_a_tool(inline, site):
    head = '<param name="count" type="integer" default="2"/><param name="size" choices="S|M" example="S"/>'
    inline.write(site.url, "", head)
    for out in ("a/flow.xml", "b/flow.xml"):
        inline.refrain("promote", FLOW, "--out", out)
    first, second = inline.refrain("flows", "--json").data["flows"]
    assert first["tool"] != second["tool"] and re.fullmatch(r"flow_flow_\w{6}", first["tool"])
    assert [(each["type"], each["choices"]) for each in first["params"]] == [("integer", []), ("text", ["S", "M"])]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *(
            ("upload", {"target": "a", "file": ["ok.txt", path]})
            for path in ("../x", "~/x", ".env", "{{ p }}", "home/x")
        ),
        ("download", {"target": "a", "path": "sub/refrain.toml"}),
        ("download", {"target": "a", "path": "."}),
        ("download", {"target": "a", "path": "new/"}),
        ("goto", {"url": " FILE:///x"}),
        ("open", {"url": "{{ p }}"}),
        ("open", {"url": "shop.example", "cdp": "9222"}),
        ("open", {"url": "shop.example", "name": "../x"}),
    ],
)
def test_a_model_reaches_no_file_outside_its_folder(tmp_path, name, arguments):
    tools = {tool.name: tool for tool in command_tools()}
    assert tools["browser_download"].parse({"target": "a", "path": "out/n-{{ n }}.csv"}, tmp_path)
    assert tools["browser_goto"].parse({"url": "localhost:8000/a"}, tmp_path)
    with pytest.raises(RefrainError):
        tools[f"browser_{name}"].parse(arguments, tmp_path)
