"""A flow in plain words."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator

from refrain.flow.linking import Body
from refrain.flow.lint import SECRET_WORDS
from refrain.flow.model import Effect, Expect, Flow, Group, Param, Step
from refrain.flow.params import choices_of
from refrain.lexicon.text import shorten

_SAID = {
    "open": "Open {bare}",
    "goto": "Go to {bare}",
    "back": "Go back",
    "forward": "Go forward",
    "reload": "Load the page again",
    "dblclick": "Double-click {target}",
    "hover": "Point at {target}",
    "fill": "Fill {target} with {value}",
    "type": "Type {value} into {target}",
    "select": "Choose {value} in {target}",
    "upload": "Upload {value} through {target}",
    "download": "Download from {target} to {value}",
    "close": "Close it",
    "menu": "Choose {value} from the menus",
    "window": "Switch to the window {value}",
    "tab": "Switch to tab {bare}",
    "eval": "Run the script {value}",
}
_EFFECTS = {Effect.WRITE: "  [writes]", Effect.IRREVERSIBLE: "  [cannot be taken back]"}


def flow_in_words(flow: Flow, irreversible: Collection[int] = ()) -> list[str]:
    """`irreversible` numbers the steps that the fence holds, marked or not."""
    lines = [flow.name + (f": {flow.description}" if flow.description else "")]
    lines += ["Its recording was interrupted, so it may lack its end."] * flow.interrupted
    lines += [f"Takes {_param(param)}" for param in flow.params]
    lines += [f"Needs the secret {secret.name}" for secret in flow.secrets]
    return [*lines, "", *_body(flow.body, "", itertools.count(1), irreversible)]


def in_words(step: Step) -> str:
    target, options = f"the {step.target}".removeprefix("the element ") if step.target else "", step.options
    into = f" as {options['into']}" if "into" in options else ""
    match step.verb:
        case "expect" | "wait" | "if":
            return f"{'See whether' if step.verb == 'if' else 'Check that'} {_expectation(step.expects[0])}"
        case "press":
            return f"Press {step.values[0]}" + (f" in {target}" if target else "")
        case "scroll":
            return " ".join(filter(None, ["Scroll", target, options.get("direction"), options.get("pixels")]))
        case "drag":
            return f"Drag {target} " + (f"onto the {step.partner}" if step.partner else f"by {options['by']}")
        case "dialog":
            asks = f' "{options["message"]}"' if "message" in options else ""
            return f"{options['answer'].title()} the question{asks}" + "".join(f' with "{v}"' for v in step.values)
        case "open" if not step.values:
            started = f"Start {options['command']}" if "command" in options else f"Attach to {options['attach']}"
            return started + " on a virtual desktop" * (options.get("virtual") == "true")
        case "clipboard":
            return (
                f'Put "{shorten(step.values[0], 200)}" on the clipboard' if step.values else f"Read the clipboard{into}"
            )
        case "call":
            return f"Call {options['tool']} of {options['server']}" + "".join(f" with {v}" for v in step.values) + into
        case "get":
            pages = ", on every page," if step.partner else ""
            saved = f', and save it to "{options["save"]}"' if "save" in options else ""
            return f"Read the {options.get('what', 'text')} of {target or 'the page'}{pages}{into}{saved}"
    value = " and ".join(f'"{shorten(text, 200)}"' for text in step.values)
    if step.verb in ("fill", "type") and SECRET_WORDS.search(target) and "{{" not in value:
        value = "a fixed text, not shown here"
    said = _SAID.get(step.verb, f"{step.verb.title()} {{target}}{{value}}")
    return said.format(target=target, value=value, bare=" ".join(step.values)) + into


def _body(body: Body, indent: str, numbers: Iterator[int], irreversible: Collection[int]) -> Iterator[str]:
    for item in body:
        if isinstance(item, Group):
            yield f"     {indent}{_heading(item)}:"
            yield from _body(item.body, f"{indent}  ", numbers, irreversible)
            continue
        effect = Effect.IRREVERSIBLE if (number := next(numbers)) in irreversible else item.effect or Effect.READ
        marks = (
            f" ({item.on})" * bool(item.on) + (", if it is there" if item.optional else "") + _EFFECTS.get(effect, "")
        )
        yield f"{number:3}. {indent}{in_words(item)}{marks}"
        if item.verb not in ("expect", "wait"):
            yield from (f"     {indent}  then {_expectation(expect)}" for expect in item.expects)


def _heading(group: Group) -> str:
    options = group.options
    condition = _expectation(group.condition) if group.condition else options.get("test", "")
    return {
        "setup": f"{group.name} (set-up)" if group.name else "Set-up",
        "if": f"If {condition}",
        "else": "Otherwise",
        "while": f"While {condition}, at most {options.get('max')} times",
        "for-each": f"For each {options.get('as')} in {options.get('in')}",
        "include": f"As in {options.get('file')}",
        "on-failure": "Only after a failure",
        "verify": "Only to see whether a write that is in doubt has landed",
    }.get(group.kind, group.name or "Together")


def _expectation(expect: Expect) -> str:
    def said(yes: str, no: str) -> str:
        return no if expect.gone else yes

    who = f"the {expect.target}" if expect.target else "the page"
    parts = {
        f"{expect.request} {said('is', 'is not')} answered with {expect.status or 'success'}": expect.request,
        f"the address {said('is', 'is not')} {expect.url}": expect.url,
        f'the heading {said("is", "is not")} "{expect.heading}"': expect.heading,
        f'{who} {said("says", "does not say")} "{expect.text}"': expect.text,
        "the application exits": expect.exited,
        f"{who} {said('shows', 'is gone')}": expect.target and not expect.text,
    }
    return said(" and ", " or ").join(words for words, given in parts.items() if given)


def _param(param: Param) -> str:
    facts = [
        param.type if param.type != "text" else "",
        f"one of {', '.join(choices_of(param))}" if param.choices else "",
        f'by default "{param.default}"' if param.default is not None else "",
        f'such as "{shorten(param.example, 60)}"' if param.example else "",
    ]
    told = f" ({'; '.join(filter(None, facts))})" if any(facts) else ""
    return param.name + told + (f": {param.description}" if param.description else "")
