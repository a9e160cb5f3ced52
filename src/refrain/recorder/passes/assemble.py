"""Walks the cleaned journal once, and writes each entry as a step."""

from __future__ import annotations

import itertools
import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from refrain.acting.fence.rules import origin_of
from refrain.flow import arguments, command, template
from refrain.flow.generalise import Generaliser
from refrain.flow.model import Effect, Evidence, Expect, Flow, Group, Param, SecretName, Step, Target
from refrain.flow.parameterise import Parameteriser
from refrain.flow.validate import templates_of
from refrain.flow.verbs import Trait
from refrain.flow.writer import step_line
from refrain.lexicon import Lexicon
from refrain.lexicon.text import fold
from refrain.recorder.entry import Entry
from refrain.recorder.journal import JournalContents
from refrain.recorder.passes.evidence import Witness
from refrain.recorder.passes.expectations import effect_of, mine, own_writes
from refrain.recorder.passes.warnings import weaknesses
from refrain.targeting.element import ElementCapture
from refrain.vault import mask_of

_TYPES = ("fill", "type", "select")
_RECENT = 30  # how many variables, and texts of the record at hand, are looked for


def assemble(entries: list[Entry], contents: JournalContents, lexicon: Lexicon, folder: Path, notes: list[str]) -> Flow:
    builder = _Builder(entries, contents, lexicon, folder, notes)
    steps = [builder.step(at, entry) for at, entry in enumerate(entries)]
    flow = Flow(contents.header.name, body=_grouped(entries, steps), evidence=builder.evidence)
    used = {name for step in steps for _, text in templates_of(step, flow) for name in template.names(text)}
    params = {name: value for name, value in contents.header.params.items() if name not in contents.secrets}
    notes += [
        f'The value of --set {name} was not found in any step, so "{name}" is no parameter.'
        for name in params
        if name not in used
    ]
    return replace(
        flow,
        params=tuple(
            Param(name, None if "[secret:" in value else value) for name, value in params.items() if name in used
        ),
        secrets=tuple(_secret(name, entries, steps) for name in dict.fromkeys(contents.secrets) if name in used),
    )


def _secret(name: str, entries: list[Entry], steps: list[Step]) -> SecretName:
    """It names its origin only if that is not the one which the flow opens."""
    pages = [
        entry.element.page.url if entry.element else entry.observation.url_before
        for entry, step in zip(entries, steps, strict=True)
        if step.verb not in ("open", "goto") and any(name in template.names(text) for text in step.values)
    ]
    origins = sorted(set(filter(None, map(origin_of, pages))))
    opening = _opening(entries)
    opened = opening.step.values[0] if opening else ""
    at_home = origin_of(opening.observation.page.url if opening and opened.startswith("{{") else opened)
    return SecretName(name, " ".join(origins) if set(origins) - {at_home} else None)


def _opening(entries: list[Entry]) -> Entry | None:
    return next((entry for entry in entries if entry.verb == "open" and entry.step.values), None)


class _Builder:
    def __init__(
        self, entries: list[Entry], contents: JournalContents, lexicon: Lexicon, folder: Path, notes: list[str]
    ) -> None:
        self._lexicon, self._folder, self._notes = lexicon, folder, notes
        secrets = {name: mask_of(name) for name in contents.secrets}
        self._params = {name: value for name, value in contents.header.params.items() if value not in secrets.values()}
        self._given = self._params | secrets
        self._variables: dict[str, str] = {}
        self._last = max(
            (at for at, entry in enumerate(entries) if entry.verb not in ("get", "expect", "wait")), default=0
        )
        before = [entry.element.value for entry in entries if entry.verb in _TYPES and entry.element]
        self._overwritten = {fold(text) for text in before if text.strip()}
        self._reads = any(entry.verb == "get" for entry in entries)
        self._headings_read = {
            fold(entry.read) for entry in entries if entry.element and entry.element.role == "heading"
        }
        self._overwritten_long = "\n".join(fold(text) for text in before if "\n" in text or len(text) > 80)[:200_000]
        self._field_values = {text for entry in entries if entry.verb in _TYPES for text in entry.step.values}
        self._origin = _origin(opening.step.values[0]) if (opening := _opening(entries)) else ""
        self._surface = entries[0].step.surface()
        self._record: list[str] = []  # texts of the rows that a value chose
        self._typed: set[str] = set()
        self._varies = self._after_write = False
        self.evidence: dict[str, Evidence] = {}

    def step(self, at: int, entry: Entry) -> Step:
        parameteriser = Parameteriser(self._given | dict(list(self._variables.items())[-_RECENT:]))
        general = Generaliser(parameteriser, self._record[-_RECENT:])
        witness = Witness(general, self._lexicon, self._changes, self._varies, self._after_write, self._reads)
        target = self._target(witness, entry.capture, entry, own=True)
        step = replace(
            entry.step,
            target=None if entry.has(Trait.CHECKS) else target,
            values=tuple(self._value(text, entry, parameteriser) for text in entry.step.values),
            options=self._options(entry, general),
            partner=self._target(witness, entry.partner, entry, own=False) or entry.step.partner,
            expects=tuple(_lifted(expect, target, parameteriser) for expect in entry.step.expects),
            effect=effect_of(entry),
            optional=entry.banner,
            on=entry.step.on if replace(entry.step, on="").surface(self._surface) != entry.step.on else "",
        )
        varied = self._varies
        self._learn(step, entry)
        general = Generaliser(parameteriser, self._record[-_RECENT:])
        mined = mine(entry, general, self._lexicon, self._typed, last=at == self._last, varies=self._varies)
        kept = [
            each
            for each in mined
            if "{{" in each.heading or each.gone or not (each.heading and self._changes(entry.observation.page.heading))
        ]
        step = replace(step, expects=(*step.expects, *kept))
        self._notes += [f"{weakness}: {step_line(step)}" for weakness in weaknesses(step, entry, self._params, varied)]
        return step

    def _learn(self, step: Step, entry: Entry) -> None:
        """Notes how this step bears on the pages after it."""
        in_values = {name for text in step.values for name in template.names(text)}
        aimed = [text for target in step.targets() for text in (target.name, target.row, target.near, target.section)]
        chose = any(map(template.names, aimed)) or bool(entry.nth)
        if entry.verb == "goto":
            self._varies, self._record = False, []
        if entry.verb in _TYPES:
            self._typed |= in_values
            if entry.element and entry.element.value.strip() and entry.verb != "select":
                self._record.append(entry.element.value)
        if chose and entry.element:
            self._record += [
                cell.text for cell in entry.element.cells if not self._lexicon.is_exactly("states", cell.text)
            ]
        self._varies |= chose or bool(in_values & {*self._params, *self._variables})
        self._after_write |= bool(own_writes(entry) or entry.effect is Effect.WRITE) and not (
            entry.setup or entry.banner
        )
        if (name := step.options.get("into")) and entry.read:
            self._variables.pop(name, None)
            self._variables[name] = entry.read

    def _changes(self, shown: str) -> bool:
        text = fold(shown)
        return (
            text in self._overwritten
            or text in self._headings_read
            or (len(text) > 3 and text in self._overwritten_long)
        )

    def _target(self, witness: Witness, capture: ElementCapture | None, entry: Entry, *, own: bool) -> Target | None:
        if capture is None:
            return None
        # Text that was read names a later target only as a code or a cell: a heading may just repeat a menu's word.
        cells = [cell.text for cell in capture.element.cells if capture.element.row_kind == "table"]
        telling = self._given | {
            name: value
            for name, value in witness.general.parameteriser.values.items()
            if value != entry.read and (value in (entry.row, *cells) or re.search(r"\d", value))
        }
        witness = replace(witness, general=replace(witness.general, parameteriser=Parameteriser(telling)))
        target, evidence = witness.target(capture, entry, own=own)
        if entry.banner:
            evidence = replace(evidence, heading="", about="", section="")
        key = f"s{len(self.evidence) + 1}"
        self.evidence[key] = evidence
        return replace(target, seen=key)

    def _value(self, text: str, entry: Entry, parameteriser: Parameteriser) -> str:
        match entry.verb:
            case "open":
                return parameteriser.url(text, self._field_values)
            case "goto":
                lifted = parameteriser.url(text, self._field_values)
                return (
                    lifted.removeprefix(self._origin) or "/"
                    if self._origin and _origin(lifted) == self._origin
                    else lifted
                )
            case "upload" | "download":
                return self._path(text, parameteriser)
            case "call":
                return arguments.mapped(text, parameteriser.text)
            case "press" | "tab" | "eval":
                return text
        element = entry.element
        return parameteriser.text(text, (element.name, element.field, element.html_id, element.near) if element else ())

    def _options(self, entry: Entry, general: Generaliser) -> dict[str, str]:
        options = dict(entry.step.options)
        if options.get("what") == "text":
            del options["what"]
        if "save" in options:
            options["save"] = self._path(options["save"], general.parameteriser)
        if "command" in options:
            options["command"] = command.joined(map(general.parameteriser.text, command.words_of(options["command"])))
        if "folder" in options and (folder := self._path(options.pop("folder"), Parameteriser({}))) != ".":
            options["folder"] = folder
        if "message" in options:
            options["message"] = general.literal(options["message"])
        return options

    def _path(self, text: str, parameteriser: Parameteriser) -> str:
        """The journal has the path in full, unless it starts with a parameter; a flow has it from its own folder."""
        if text.startswith("{{"):
            return text
        relative = text
        if Path(text).drive == self._folder.drive:
            relative = Path(os.path.relpath(text, self._folder)).as_posix() + (
                "/" if text.endswith(("/", os.sep)) else ""
            )
        return parameteriser.text(text if relative.startswith("../../..") else relative)


def _origin(url: str) -> str:
    parts = urlsplit(url) if re.match(r"https?://[^{]*?(/|$)", url) else None
    return f"{parts.scheme}://{parts.netloc}" if parts else ""


def _lifted(expect: Expect, seen: Target | None, parameteriser: Parameteriser) -> Expect:
    """What the caller asked to check stays as it was written, but for the names of values."""
    target = seen or expect.target
    if target and not seen:
        target = replace(target, name=parameteriser.text(target.name), row=parameteriser.text(target.row))
    return replace(expect, target=target, text=parameteriser.text(expect.text), url=parameteriser.url(expect.url))


def _grouped(entries: list[Entry], steps: list[Step]) -> tuple[Step | Group, ...]:
    body: list[Step | Group] = []
    pairs = zip(entries, steps, strict=True)
    for (setup, goal), run in itertools.groupby(
        pairs, lambda pair: (pair[0].setup, "" if pair[0].setup else pair[0].goal)
    ):
        members = list(run)
        if setup or goal:
            own = {entry.goal for entry, _ in members}
            shared = any(entry.goal in own and not entry.setup for entry in entries) if setup else False
            name = goal or ("" if shared else members[-1][0].goal) or "Sign in"
            body.append(Group("setup" if setup else "goal", name, tuple(step for _, step in members)))
        else:
            body += [step for _, step in members]
    return tuple(body)
