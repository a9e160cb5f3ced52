"""A verb that is only declared gets its export, and its limits for a model, with no edit to the integrations."""

from dataclasses import replace
from pathlib import Path

import pytest

from refrain.errors import Code, RefrainError
from refrain.flow.model import Step, Target
from refrain.flow.verbs import VERBS, Attribute, Kind, Trait, Value, Verb
from refrain.integrations.model_tools import CommandTool, check_values
from refrain.integrations.playwright_export.script import export
from refrain.replayer.prepare.program import Program
from refrain.session.commands import CommandSpec
from tests.support.shell import FLOW


def test_export_calls_its_playwright_method_and_names_an_attribute_that_it_cannot_pass(cli, monkeypatch):
    focus = Verb("focus", Trait.PASSIVE, ("Focus {target}",), attributes=(Attribute("clear"),), playwright="focus")
    monkeypatch.setitem(VERBS, "focus", focus)
    cli.write("https://shop.example/", '<click name="Go"/>')
    program = Program(Path(FLOW), cli.folder)
    steps = (Step("focus", Target(name="Note")), Step("focus", Target(name="Sum"), options={"clear": "true"}))
    program.flow = replace(program.flow, body=(program.flow.body[0], *steps))
    exported = export(program, "playwright")
    assert 'job.find(name="Note").focus()' in exported.source and 'job.find(name="Sum")' not in exported.source
    assert [line.rpartition(": ")[2] for line in exported.lost] == ['a script has no counterpart of its "clear"']


@pytest.mark.parametrize(
    ("kind", "allowed", "forbidden"),
    [(Kind.PATH, "a.pdf", "../a.pdf"), (Kind.URL, "https://shop.example/", "file:///a")],
)
def test_a_model_is_kept_to_its_folder_and_to_the_web(tmp_path, monkeypatch, kind, allowed, forbidden):
    verb = Verb("print", Trait(0), ("Print to {value}",), target="none", value=Value("to", "place", kind))
    monkeypatch.setitem(VERBS, "print", verb)
    tool = CommandTool("browser", CommandSpec("print", "PLACE", "Print.", "print a.pdf", verb=verb))
    assert tool.destructive and tool.parse({"place": allowed}, tmp_path) == {"place": allowed}
    with pytest.raises(RefrainError) as by_tool:
        tool.parse({"place": forbidden}, tmp_path)
    with pytest.raises(RefrainError) as by_flow:
        check_values([Step("print", values=("{{ place }}",))], {"place": forbidden}, tmp_path)
    assert by_tool.value.code is by_flow.value.code is Code.FORBIDDEN
