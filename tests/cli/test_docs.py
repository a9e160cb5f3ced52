import re
import shlex
from pathlib import Path

import pytest

from refrain.cli import commands, session_commands
from refrain.cli.reference import reference
from refrain.errors import Code
from refrain.flow import grammar
from refrain.flow.verbs import VERBS
from refrain.session.commands import SHELL_COMMANDS
from tests.support.shell import FLOW

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def test_the_reference_is_current():
    assert (DOCS / "commands.md").read_text() == reference()


def test_every_code_step_and_attribute_is_documented():
    assert [code for code in Code if f"`{code}`" not in (DOCS / "replaying.md").read_text()] == []
    words = [
        *VERBS,
        *grammar.TARGET,
        *grammar.EXPECT,
        *(name for verb in VERBS.values() for name in verb.attribute_names),
    ]
    assert [word for word in words if not re.search(rf"`<?{word}\b", (DOCS / "flow-format.md").read_text())] == []


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), (page, link)


@pytest.mark.parametrize(
    ("parser", "verbs"),
    [
        (session_commands.PARSER, SHELL_COMMANDS["browser"]),
        (session_commands.DESKTOP_PARSER, SHELL_COMMANDS["desktop"]),
        (commands.PARSER, commands.COMMANDS),
    ],
)
def test_every_example_parses(parser, verbs):
    for verb in verbs.values():
        if verb.name not in ("browser", "desktop"):
            assert parser.parse(shlex.split(verb.example), Path(), {}).name == verb.name


def test_the_flow_that_was_typed_from_nothing_runs(inline, site):
    site.serve(
        {
            "/notes": "<label>Note <input id=n></label><button onclick=\"tell(n.value); this.after(' Saved ' + n.value)\">Save</button>"
        }
    )
    (inline.folder / FLOW).write_text(re.search(r"(?s)```xml\n(.*?)```", (DOCS / "flow-format.md").read_text())[1])
    inline.replay("--base-url", site.url, note="-5 * {{ 2 }}")
    assert site.told == ["-5 * {{ 2 }}"]


def test_the_architecture_page_names_files_that_exist():
    named = re.findall(r"`([\w/*]+\.(?:py|js|toml)|[\w/*]+/)`", (DOCS / "architecture.md").read_text())
    places = [ROOT / "src" / "refrain", ROOT]
    assert [
        name for name in named if not any(any(place.glob(name)) for place in places) and not any(places[0].rglob(name))
    ] == []
