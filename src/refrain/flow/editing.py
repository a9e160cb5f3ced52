"""Changes a flow's text in place, so that its comments, quoting and layout stay as a person left them."""

from __future__ import annotations

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lxml import etree

from refrain.flow import grammar, xmltext
from refrain.flow.document import parse
from refrain.flow.model import FORMAT, Evidence, Flow, SecretName, Step
from refrain.flow.reader import read_flow
from refrain.flow.seal import digest
from refrain.flow.verbs import VERBS, Trait
from refrain.flow.writer import evidence_attributes, write_flow

Node = etree._Element
_Splice = tuple[int, int, str]  # the text from one offset up to another, and what takes its place
_MARKUP = re.compile(
    r"""<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>|<(/?)[^\s/>]+(?:[^>"']|"[^"]*"|'[^']*')*>""", re.DOTALL
)
_ENTITIES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "'": "&apos;",
    "\n": "&#10;",
    "\r": "&#13;",
    "\t": "&#9;",
}


@dataclass(frozen=True)
class _Span:
    """Where an element starts, where its opening tag ends, and where it ends, as offsets into the text."""

    start: int
    tag_end: int
    end: int


class Editor:
    """Collects edits, which `result` applies. Steps keep their numbers, from 1, in the flow as it was given."""

    def __init__(self, content: bytes, source: str) -> None:
        self._source, self.root = source, parse(content, source)
        self.flow = read_flow(content, source)
        marks = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
        marked = next((name for mark, name in marks.items() if content.startswith(mark)), "")
        self._encoding = marked or self.root.getroottree().docinfo.encoding or "utf-8"
        self.text = content.decode(self._encoding)
        self._newline = "\r\n" if "\r\n" in self.text else "\n"
        self._spans = dict(zip(self.root.iter(etree.Element), _spans(self.text), strict=True))
        containers = ("flow", *grammar.GROUPS)
        self._steps = [
            node
            for node in self.root.iter(*VERBS)
            if (parent := node.getparent()) is not None and parent.tag in containers
        ]
        self._attributes: dict[Node, dict[str, str | None]] = {}
        self._splices: list[_Splice] = []
        self._evidence: dict[str, Evidence] = {}

    def step(self, number: int) -> Node:
        return self._steps[number - 1]

    def expectation(self, number: int, index: int) -> Node:
        step = self.step(number)
        return step if VERBS[str(step.tag)].has(Trait.CHECKS) else step.findall("expect")[index]

    def set(self, node: Node, attributes: Mapping[str, str | None]) -> None:
        """Sets attributes of an element. None removes one."""
        self._attributes.setdefault(node, {}).update(attributes)

    def remove(self, node: Node) -> None:
        span = self._spans[node]
        self._splices.append((len(self.text[: span.start].rstrip()), span.end, ""))

    def insert(self, steps: Sequence[Step], beside: Node, *, after: bool) -> None:
        self._insert(_lines(Flow("", body=tuple(steps))), beside, after=after)

    def declare_secret(self, secret: SecretName) -> None:
        first = next(node for node in self.root.iterchildren(etree.Element) if node.tag not in ("param", "secret"))
        self._insert(_lines(Flow("", secrets=(secret,))), first, after=False)

    def put_evidence(self, key: str, evidence: Evidence) -> None:
        if node := [each for each in self.root.iter("seen") if each.get("id") == key]:
            self.set(node[-1], evidence_attributes(evidence))
        else:
            self._evidence[key] = evidence

    def unused_evidence_id(self) -> str:
        taken = {*self.flow.evidence, *self._evidence}
        return next(key for number in range(len(taken) + 1, 2 * len(taken) + 2) if (key := f"s{number}") not in taken)

    def result(self) -> bytes:
        """Gives the edited text. A seal that held is renewed, and one that a hand edit had broken stays broken."""
        splices = list(self._splices)
        if self._evidence:
            splices.append(self._evidence_insertion())
            self.set(self.root, {"format": str(FORMAT)})
        content = self._spliced(splices, self._attributes)
        if (seal := self.root.find("seal")) is not None and self.flow.seal == digest(self.flow):
            new_seal = {"digest": digest(read_flow(content, self._source))}
            content = self._spliced(splices, self._attributes | {seal: new_seal})
        return content

    def sealed(self) -> bytes:
        """Gives the edited text with a valid seal, whatever seal it had."""
        editor = Editor(self.result(), self._source)
        if (seal := editor.root.find("seal")) is not None:
            editor.set(seal, {"digest": digest(editor.flow)})
        else:
            last = list(editor.root.iterchildren(etree.Element))[-1]
            editor._insert(_lines(Flow("", seal=digest(editor.flow))), last, after=True)
        return editor.result()

    def _spliced(self, splices: list[_Splice], attributes: Mapping[Node, Mapping[str, str | None]]) -> bytes:
        for node, values in attributes.items():
            span = self._spans[node]
            tag = _with_attributes(self.text[span.start : span.tag_end], values)
            splices = [*splices, (span.start, span.tag_end, tag)]
        text, position = "", 0
        for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
            text += self.text[position:start] + new
            position = max(position, end)
        return (text + self.text[position:]).encode(self._encoding, errors="xmlcharrefreplace")

    def _evidence_insertion(self) -> _Splice:
        lines = _lines(Flow("", evidence=self._evidence))
        if seen := list(self.root.iter("seen")):
            return self._insertion([line[2:] for line in lines[1:-1]], seen[-1], after=True)
        last = [node for node in self.root.iterchildren(etree.Element) if node.tag != "seal"][-1]
        return self._insertion(lines, last, after=True)

    def _insert(self, lines: list[str], beside: Node, *, after: bool) -> None:
        self._splices.append(self._insertion(lines, beside, after=after))

    def _insertion(self, lines: list[str], beside: Node, *, after: bool) -> _Splice:
        span = self._spans[beside]
        line = self.text[self.text.rfind("\n", 0, span.start) + 1 : span.start]
        indent = self._newline + line[: len(line) - len(line.lstrip())]
        at = span.end if after else len(self.text[: span.start].rstrip())
        return at, at, "".join(indent + each for each in lines)


def _lines(flow: Flow) -> list[str]:
    """Gives the lines that the writer puts inside `<flow>`, without their first indent."""
    return [line[2:] for line in write_flow(flow).decode().split("\n")[1:-2]]


def _spans(text: str) -> list[_Span]:
    spans: list[_Span] = []
    open_tags: list[int] = []
    for markup in _MARKUP.finditer(text):
        if markup[1] == "/":
            opened = spans[at := open_tags.pop()]
            spans[at] = _Span(opened.start, opened.tag_end, markup.end())
        elif markup[1] == "":
            if not markup[0].endswith("/>"):
                open_tags.append(len(spans))
            spans.append(_Span(markup.start(), markup.end(), markup.end()))
    return spans


def _with_attributes(tag: str, values: Mapping[str, str | None]) -> str:
    pending = dict(values)

    def written(value: str, quote: str) -> str:
        entities = {ord(key): entity for key, entity in _ENTITIES.items() if key not in "'\"" or key == quote}
        return quote + xmltext.encode(value).translate(entities) + quote

    def changed(attribute: re.Match[str]) -> str:
        if attribute[2] not in pending:
            return attribute[0]
        value = pending.pop(attribute[2])
        return "" if value is None else attribute[1] + written(value, attribute[3])

    tag = re.sub(r"""(\s+([\w:-]+)\s*=\s*)(["']).*?\3""", changed, tag, flags=re.DOTALL)
    added = "".join(f""" {name}={written(value, '"')}""" for name, value in pending.items() if value is not None)
    end = re.search(r"""(\s+seen=("[^"]*"|'[^']*'))?\s*/?>$""", tag)
    assert end
    return tag[: end.start()] + added + end[0]
