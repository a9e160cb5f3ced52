"""Writes a flow as XML: one line for each step at the top, and the recorder's evidence at the foot."""

from __future__ import annotations

from collections.abc import Mapping

from lxml import etree

from refrain.flow import grammar, xmltext
from refrain.flow.model import FORMAT, Body, Evidence, Expect, Flow, Group, Step, Target
from refrain.flow.verbs import Trait

Node = etree._Element


def write_flow(flow: Flow) -> bytes:
    header = {"name": flow.name, "description": flow.description or None, "folder": flow.folder or None}
    root = _node(None, "flow", {"format": str(FORMAT)} | header | {"interrupted": _flag(flow.interrupted)})
    for param in flow.params:
        _node(root, "param", {name: getattr(param, name) for name in grammar.PARAM})
    for secret in flow.secrets:
        _node(root, "secret", {name: getattr(secret, name) for name in grammar.SECRET})
    _body(root, flow.body)
    if flow.evidence:
        foot = _node(root, "evidence", {})
        for key, seen in flow.evidence.items():
            node = _node(foot, "seen", {"id": key} | evidence_attributes(seen))
            for sent in seen.sent:
                _node(node, "sent", {name: getattr(sent, field) or None for name, field in grammar.SENT.items()})
    if flow.seal:
        _node(root, "seal", {"digest": flow.seal})
    etree.indent(root)
    return etree.tostring(root, encoding="utf-8").replace(b"&gt;", b">") + b"\n"  # as in path="File > Save"


def step_line(step: Step) -> str:
    """Gives a step's own tag without its children, for messages."""
    node = _step(etree.Element("flow"), step)
    del node[:]
    node.attrib.pop("seen", "")
    return etree.tostring(node, encoding="unicode").replace("&gt;", ">")


def target_attributes(target: Target | None) -> dict[str, str | None]:
    return {name: getattr(target, name) or None for name in grammar.TARGET} if target else {}


def evidence_attributes(evidence: Evidence) -> dict[str, str | None]:
    return {name: getattr(evidence, field) or None for name, field in grammar.EVIDENCE.items()}


def _body(parent: Node, body: Body) -> None:
    for item in body:
        if isinstance(item, Group):
            condition = _expect(item.condition) if item.condition else {}
            _body(_node(parent, item.kind, {"name": item.name or None} | condition | item.options), item.body)
        else:
            _step(parent, item)


def _step(parent: Node, step: Step) -> Node:
    common = {"effect": step.effect, "optional": _flag(step.optional), "timeout": step.timeout or None}
    common["on"] = step.on or None
    if step.has(Trait.CHECKS):
        return _node(parent, step.verb, (_expect(step.expects[0]) if step.expects else {}) | common)
    verb = step.spec
    holder = verb.value.attribute if verb.value else ""
    attributes = target_attributes(step.target)
    seen = attributes.pop("seen", step.seen or None)
    if step.values:
        attributes[holder] = step.values[0]
    attributes |= {name: step.options.get(name) for name in verb.attribute_names}
    node = _node(parent, step.verb, attributes | common | {"seen": seen})
    for value in step.values[1:]:
        _node(node, "also", {holder: value})
    if step.partner:
        _node(node, verb.partner, target_attributes(step.partner))
    for expect in step.expects:
        _node(node, "expect", _expect(expect))
    return node


def _expect(expect: Expect) -> dict[str, str | None]:
    texts = {name: getattr(expect, name) or None for name in grammar.EXPECT}
    return target_attributes(expect.target) | texts | {"gone": _flag(expect.gone), "exited": _flag(expect.exited)}


def _flag(value: bool) -> str | None:
    return "true" if value else None


def _node(parent: Node | None, tag: str, attributes: Mapping[str, str | None]) -> Node:
    node = etree.Element(tag) if parent is None else etree.SubElement(parent, tag)
    for name, value in attributes.items():
        if value is not None:
            node.set(name, xmltext.encode(value))
    return node
