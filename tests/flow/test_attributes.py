"""Every attribute of every step has an effect, or is refused, or is harmless and named by `check`."""

import ast
from pathlib import Path

import pytest

import refrain
from refrain.acting.binding import Scope, bind
from refrain.flow.lint import lint
from refrain.flow.model import Step
from refrain.flow.reader import read_flow
from refrain.flow.validate import problems
from refrain.flow.verbs import VERBS, Trait
from refrain.lexicon import load_lexicon

SOURCE = Path(refrain.__file__).parent
OPEN = '<open url="http://shop.example/"/>'


def problem_of(steps, head=OPEN):
    found = problems(read_flow(f'<flow format="2">{head}{steps}</flow>'.encode(), "job.xml"), "job.xml")
    return found[0].message if found else ""


def warnings_of(steps, head=OPEN):
    assert problem_of(steps, head) == ""
    flow = read_flow(f'<flow format="1">{head}{steps}</flow>'.encode(), "job.xml")
    return " ".join(each.message for each in lint(flow, load_lexicon()) if each.rule == "unused")


def texts_in(*packages):
    files = (path for package in packages for path in (SOURCE / package).rglob("*.py"))
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    return {node.value for node in nodes if isinstance(node, ast.Constant)}


def test_the_code_that_takes_steps_reads_every_attribute():
    read = texts_in("acting", "surfaces") | {"into"}  # which the interpreter keeps
    assert {(verb.name, name) for verb in VERBS.values() for name in verb.attribute_names if name not in read} == set()


@pytest.mark.parametrize("verb", VERBS.values(), ids=VERBS)
def test_a_condition_names_only_what_its_step_has(verb):
    named = {each.partition("=")[0] for _, only in verb.conditions for each in (only.given, *only.without)}
    assert named <= {"", *(name for name, _ in verb.conditions)}


@pytest.mark.parametrize("name", [name for name, verb in VERBS.items() if verb.target == "none" and name != "open"])
def test_a_step_with_no_target_is_optional_only_if_it_looks_for_something(name):
    verb = VERBS[name]
    needed = {"dialog": 'answer="accept"', "call": 'server="s" tool="t"'}.get(name, "")
    value = (
        f'{verb.value.attribute}="{"1" if verb.value.shape else "a.png"}"' if verb.value and verb.value.needed else ""
    )
    said = warnings_of(f'<{name} {needed} {value} optional="true"/>', f'{OPEN}<open command="mousepad"/>')
    assert ("never skipped" in said) is not verb.has(Trait.SEEKS)


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ('<scroll direction="top" pixels="50"/>', 'The "pixels" of scroll has no effect with direction="top"'),
        ('<dialog answer="dismiss" value="Ada"/>', 'no effect with answer="dismiss"'),
        ('<open command="mousepad"/><clipboard value="a" into="b"/>', 'The "into" of clipboard has no effect'),
        ('<open attach="mousepad" folder="docs"/>', 'no effect without "command"'),
        ('<open command="mousepad" on="browser"/>', 'on="browser" cannot apply'),
        ('<close><expect text="Bye"/></close>', 'no use for "expect"'),
    ],
)
def test_an_attribute_that_would_have_no_effect_is_refused(steps, said):
    assert said in problem_of(steps)


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ('<close timeout="5s"/>', 'no use for "timeout"'),
        ('<get what="url" effect="write"/>', "sends no input"),
        ('<if test="{{ 1 }}" timeout="5s"><back/></if>', '"timeout" has no effect'),
    ],
)
def test_an_attribute_that_any_step_takes_is_named_where_it_is_idle(steps, said):
    assert said in warnings_of(steps)


def test_a_password_needs_its_user_and_a_user_its_proxy():
    assert 'without "http-user"' in problem_of("", OPEN.replace("/>", ' http-password="x"/>'))
    assert 'without "proxy"' in problem_of("", OPEN.replace("/>", ' proxy-user="x"/>'))


def test_an_included_flow_cannot_ask_for_another_browser(cli):
    cli.put("part.xml", '<flow format="2"><open url="/part" proxy="http://proxy.example:3128"/></flow>')
    cli.write("http://shop.example/", '<include file="part.xml"/>')
    assert 'this "proxy" cannot apply' in cli.refrain("check", "flow.xml", ok=False).said
    cli.edit("<open ", '<open proxy="http://proxy.example:3128" ')
    cli.refrain("check", "flow.xml")


def test_pixels_with_no_direction_scroll_down():
    action = bind(Step("scroll", options={"pixels": "50"}), Scope({}, 1, Path(), None))
    assert action.options == {"pixels": "50", "direction": "down"}
