"""The compiler's last pass: walks the cleaned entries once, and writes each as a step of the flow."""

from __future__ import annotations

import math
import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from refrain.acting.fence.rules import origin_of
from refrain.acting.writes.names import says_change
from refrain.credentials import MASK
from refrain.flow import arguments, command, template
from refrain.flow.generalise import Generaliser
from refrain.flow.model import Effect, Evidence, Expect, Flow, Param, SecretName, Step, Target
from refrain.flow.parameterise import Parameteriser
from refrain.flow.seal import step_digest
from refrain.flow.validate import templates_of
from refrain.flow.verbs import DESKTOP, Kind, Trait
from refrain.flow.writer import step_line
from refrain.lexicon import Lexicon
from refrain.lexicon.text import fold
from refrain.recorder.entry import Entry
from refrain.recorder.journal import JournalContents
from refrain.recorder.passes.expectations import derive_expectations, effect_of, own_writes
from refrain.recorder.passes.groups import grouped
from refrain.recorder.passes.outcomes import with_outcome
from refrain.recorder.passes.secrets import LeftoverMasks, without_secret_cells
from refrain.recorder.passes.targets import TargetBuilder
from refrain.recorder.passes.titles import empty_headings, last_record_titles, replaced_titles, restored_titles
from refrain.recorder.passes.warnings import warnings_for
from refrain.settings import STEP_TIMEOUT
from refrain.surfaces.observation import Request
from refrain.targeting.element import ElementCapture
from refrain.vault import mask_of

_DEFAULTS = {"what": "text", "button": "left", "modifiers": ""}  # a flow leaves these out
_SLOW = 4.0  # seconds; a step whose write leaves later than this gets that much more time
_RECENT = 30  # how many of the latest variables, and texts of the current record, are looked for in a page


def assemble(entries: list[Entry], contents: JournalContents, lexicon: Lexicon, folder: Path, notes: list[str]) -> Flow:
    builder = _StepBuilder(entries, contents, lexicon, folder, notes)
    steps = [builder.build(at, entry) for at, entry in enumerate(entries)]
    flow = Flow(contents.header.name, body=grouped(entries, steps, contents.loop), evidence=builder.evidence)
    used = {name for step in steps for _, text in templates_of(step, flow) for name in template.names(text)}
    used |= template.names(contents.loop.where) if contents.loop else set()
    params = tuple(
        Param(name, example=None if "[secret:" in value else value)
        for name, value in contents.params.items()
        if name in used
    )
    declared = dict.fromkeys([*contents.secrets, *builder.leftovers.masks])
    secrets = tuple(_secret(name, entries, steps) for name in declared if name in used)
    return replace(flow, params=params, secrets=secrets)


def _secret(name: str, entries: list[Entry], steps: list[Step]) -> SecretName:
    """A secret lists the origins that it was given to only if one of them is not the flow's own."""
    pages = [
        _given_to(entry)
        for entry, step in zip(entries, steps, strict=True)
        if any(name in template.names(text) for text in step.values)
    ]
    origins = sorted(set(filter(None, map(origin_of, pages))))
    first_open = _first_browser_open(entries)
    opened = first_open.step.values[0] if first_open else ""
    own_origin = origin_of(first_open.observation.page.url if first_open and opened.startswith("{{") else opened)
    return SecretName(name, " ".join(origins) if set(origins) - {own_origin} else None)


def _given_to(entry: Entry) -> str:
    if entry.step.value_kind is Kind.URL:
        return _fixed_origin(entry.step.values[0])
    return entry.element.page.url if entry.element else entry.observation.url_before


def _first_browser_open(entries: list[Entry]) -> Entry | None:
    return next((entry for entry in entries if entry.verb == "open" and entry.step.values), None)


def _file_names(entries: list[Entry], params: dict[str, str]) -> dict[str, str]:
    """A page knows an uploaded file by its name alone. Gives each such name, by the expression that gives it."""
    uploaded = {text for entry in entries if entry.verb == "upload" for text in entry.step.values}
    paths = {name: value for name, value in params.items() if template.reference(name) in uploaded}
    return {f"{name} | basename": os.path.basename(path) for name, path in paths.items()}


class _ChangingTexts:
    """The texts that a later run will not see: those that the job overwrites, and the headings that it reads."""

    def __init__(self, entries: list[Entry], params: dict[str, str], lexicon: Lexicon) -> None:
        old_values = [entry.element.value for entry in entries if entry.enters_value and entry.element]
        self._whole = {fold(text) for text in old_values if text.strip()}
        self._whole |= {fold(entry.read) for entry in entries if entry.element and entry.element.role == "heading"}
        self._whole |= set(map(fold, (*replaced_titles(entries, params), *restored_titles(entries, params, lexicon))))
        self._whole |= set(map(fold, last_record_titles(entries, params, lexicon)))
        self._whole |= set(map(fold, empty_headings(entries, lexicon)))
        # A page may show just a part of a long text, such as its first line.
        self._long = "\n".join(fold(text) for text in old_values if "\n" in text or len(text) > 80)[:200_000]

    def includes(self, shown: str) -> bool:
        text = fold(shown)
        return text in self._whole or (len(text) > 3 and text in self._long)


class _StepBuilder:
    """Builds the steps in order, and keeps track of how each bears on the pages after it."""

    def __init__(
        self, entries: list[Entry], contents: JournalContents, lexicon: Lexicon, folder: Path, notes: list[str]
    ) -> None:
        self._lexicon, self._folder, self._notes = lexicon, folder, notes
        self.evidence: dict[str, Evidence] = {}

        # What holds for the whole recording.
        masks = {name: mask_of(name) for name in contents.secrets}
        self._params = {name: value for name, value in contents.header.params.items() if value not in masks.values()}
        self._file_names = _file_names(entries, self._params)
        self._inputs = self._file_names | self._params | masks
        self.leftovers = LeftoverMasks({*self._inputs, *(entry.step.options.get("into", "") for entry in entries)})
        self._last_action = max((at for at, entry in enumerate(entries) if not entry.has(Trait.LOOKS)), default=0)
        self._changing = _ChangingTexts(entries, self._params, lexicon)
        self._flow_reads = any(entry.verb == "get" for entry in entries)
        self._field_values = {text for entry in entries if entry.enters_value for text in entry.step.values}
        first_open = _first_browser_open(entries)
        self._origin = _fixed_origin(first_open.step.values[0]) if first_open else ""
        self._surface = entries[0].step.surface()
        self._has_application = any(entry.step.on == DESKTOP for entry in entries)

        # What the steps so far have brought about.
        self._variables: dict[str, str] = {}
        self._record_texts: list[str] = []  # of the record that the run's values have chosen
        self._typed_names: set[str] = set()
        self._typed_texts: set[str] = set()  # of those, the ones that were all of a text field's value
        self._chosen_labels: set[str] = set()  # and the ones that were all of an option of a drawn list
        self._requests: tuple[Request, ...] = ()
        self._page_varies = self._after_write = False
        self._item_texts: tuple[str, ...] = ()  # of the loop's item, while the steps are in the loop

    def build(self, at: int, entry: Entry) -> Step:
        declared = Parameteriser(self._inputs | dict(list(self._variables.items())[-_RECENT:]))
        parameteriser = Parameteriser(declared.values | entry.item.values) if entry.item else declared
        self._item_texts = entry.item.data if entry.item else ()
        step = self._action(entry, self._generaliser(declared))
        self._advance_in_loop(step, entry)
        self._advance(step, entry)
        derived = derive_expectations(
            entry,
            self._generaliser(parameteriser),
            self._lexicon,
            self._typed_names,
            last=at == self._last_action,
            page_varies=self._page_varies,
        )
        if self._changing.includes(entry.observation.page.heading):
            derived = tuple(each for each in derived if not each.heading or "{{" in each.heading or each.gone)
        step = self._with_outcome(
            replace(step, expects=(*step.expects, *derived)), entry, self._generaliser(parameteriser)
        )
        if late := max((each.after for each in own_writes(entry) if each.after > _SLOW), default=0):
            step = replace(step, timeout=step.timeout or f"{math.ceil(late + STEP_TIMEOUT)}s")
        evidence = self.evidence.get(step.target.seen if step.target else step.seen, Evidence())
        self._notes += [f"{text}: {step_line(step)}" for text in warnings_for(step, entry, evidence)]
        return step

    def _with_outcome(self, step: Step, entry: Entry, generaliser: Generaliser) -> Step:
        """Adds to the step's evidence. One with no target gets evidence only if there is something to keep."""
        if step.has(Trait.CHECKS) or step.verb == "call":
            return step
        key = step.target.seen if step.target else f"s{len(self.evidence) + 1}"
        evidence = self.evidence.get(key, Evidence(of=step_digest(step)))
        entered = dict.fromkeys(self._chosen_labels, True) | dict.fromkeys(self._typed_texts, False)
        evidence = with_outcome(evidence, entry, step, generaliser, entered, self._requests)
        self._requests = (*self._requests[-200:], *entry.observation.requests)
        may_be_mistaken = step.has(Trait.ACTIVATES) or (
            step.verb == "goto" and says_change(entry.observation.arrival or Request("GET", ""))
        )
        if entry.step.on == DESKTOP:  # its evidence says that no dialog opened, and no field was marked as invalid
            may_be_mistaken = step.effect in (Effect.WRITE, Effect.IRREVERSIBLE) or bool(evidence.choice)
        if key and (step.target or evidence.sent or (may_be_mistaken and evidence.traits)):
            self.evidence[key] = evidence
            return step if step.target else replace(step, seen=key)
        return step

    def _generaliser(self, parameteriser: Parameteriser) -> Generaliser:
        return Generaliser(parameteriser, [*self._record_texts[-_RECENT:], *self._item_texts])

    def _action(self, entry: Entry, generaliser: Generaliser) -> Step:
        """Gives the step without its derived expectations."""
        step, parameteriser = entry.step, generaliser.parameteriser
        target = self._target(entry.capture, entry, generaliser, primary=True)
        is_applications = step.verb == "clipboard" and self._has_application
        implied_surface = DESKTOP if is_applications else replace(step, on="").surface(self._surface)
        return replace(
            step,
            target=None if step.has(Trait.CHECKS) else target,
            values=tuple(self.leftovers.named(self._value(text, entry, parameteriser)) for text in step.values),
            options=self._options(step, generaliser, entry.item.values if entry.item else {}),
            partner=self._partner(entry, generaliser),
            expects=tuple(self._expectation(expect, target, parameteriser) for expect in step.expects),
            effect=effect_of(entry),
            optional=entry.banner,
            on="" if step.on == implied_surface else step.on,
        )

    def _expectation(self, expect: Expect, described: Target | None, parameteriser: Parameteriser) -> Expect:
        """What the caller asked to check stays as it was written, except that values become their names."""
        target = described or expect.target
        if target and not described:
            name, row = (self.leftovers.named(parameteriser.text(each)) for each in (target.name, target.row))
            target = replace(target, name=name, row=row)
        text, url = (MASK.sub("*", each) for each in (parameteriser.text(expect.text), parameteriser.url(expect.url)))
        return replace(expect, target=target, text=text, url=url)

    def _partner(self, entry: Entry, generaliser: Generaliser) -> Target | None:
        """What turns a table's page is another element on each page, so the caller's own words for it are kept."""
        given, element = entry.step.partner, entry.partner.element if entry.partner else None
        if given and element and (given.css or given.xpath or not given.name or element.name.isdecimal()):
            return given
        capture = entry.partner
        if capture and entry.verb == "get" and not capture.rivals:  # its row has a count, as "1 to 50 of 70"
            capture = replace(capture, element=replace(capture.element, cells=(), row_kind=""))
        return self._target(capture, entry, generaliser, primary=False) or given

    def _advance_in_loop(self, step: Step, entry: Entry) -> None:
        """The cells of an item bear on later pages as parameters do."""
        cells = (
            [name for name in entry.item.values if template.reference(name) in "".join(step.values)]
            if entry.item
            else []
        )
        if entry.enters_value:
            self._typed_names.update(cells)
        if entry.has(Trait.TYPES):
            self._typed_texts.update(name for name in cells if step.values[0] == template.reference(name))

    def _advance(self, step: Step, entry: Entry) -> None:
        """Notes how this step bears on the pages after it."""
        element = entry.element
        in_values = {name for text in step.values for name in template.names(text)}
        in_targets = [text for each in step.targets() for text in (each.name, each.row, each.near, each.section)]
        chose_a_record = any(map(template.names, in_targets)) or bool(entry.nth)
        if entry.verb == "goto":
            self._page_varies, self._record_texts = False, []
        if entry.enters_value:
            self._typed_names |= in_values
        if entry.verb == "upload":
            self._typed_names |= self._file_names.keys()
        if entry.has(Trait.TYPES):
            self._typed_texts |= {
                name for name in in_values & self._params.keys() if step.values[0] == template.reference(name)
            }
        if entry.has(Trait.CHOOSES) and element and element.tag != "select":
            self._chosen_labels |= {
                name for name in in_values & self._params.keys() if template.reference(name) in step.values
            }
        if entry.has(Trait.TYPES) and element and element.value.strip():
            self._record_texts.append(element.value)
        if chose_a_record and element:
            texts = [cell.text for cell in element.cells]
            self._record_texts += [text for text in texts if not self._lexicon.is_exactly("states", text)]
        self._page_varies |= (
            chose_a_record or bool(in_values & {*self._params, *self._variables}) or bool(entry.item and in_values)
        )
        wrote = bool(own_writes(entry)) or entry.effect is Effect.WRITE
        self._after_write |= wrote and not (entry.setup or entry.banner)
        if (name := step.options.get("into")) and entry.read:
            self._variables.pop(name, None)  # so that it counts as the latest
            self._variables[name] = entry.read

    def _target(
        self, capture: ElementCapture | None, entry: Entry, generaliser: Generaliser, *, primary: bool
    ) -> Target | None:
        if capture is None:
            return None
        # Text that was read names a later target only as a code or a cell: a heading may just repeat a menu's word.
        cells = [cell.text for cell in capture.element.cells if capture.element.row_kind == "table"]
        naming_values = self._inputs | {
            name: value
            for name, value in generaliser.parameteriser.values.items()
            if value != entry.read and (value in (entry.row, *cells) or re.search(r"\d", value))
        }
        naming_values = entry.naming_cells | naming_values
        capture = without_secret_cells(capture, (*naming_values.values(), entry.row))
        builder = TargetBuilder(
            replace(generaliser, parameteriser=Parameteriser(naming_values)),
            self._lexicon,
            job_changes=self._changing.includes,
            page_varies=self._page_varies,
            after_write=self._after_write,
            flow_reads=self._flow_reads,
        )
        target, evidence = builder.build(capture, entry, primary=primary)
        if MASK.search(words := f"{target.name} {target.near} {target.row} {target.section}"):
            self.leftovers.named(words)
            with_masks = replace(generaliser, parameteriser=Parameteriser(naming_values | self.leftovers.masks))
            target, evidence = replace(builder, generaliser=with_masks).build(capture, entry, primary=primary)
        if entry.banner:
            evidence = replace(evidence, heading="", about="", section="")
        key = f"s{len(self.evidence) + 1}"
        self.evidence[key] = evidence
        return replace(target, seen=key)

    def _value(self, text: str, entry: Entry, parameteriser: Parameteriser) -> str:
        value, element = entry.step.spec.value, entry.element
        assert value
        match value.kind:
            case Kind.URL:
                url = parameteriser.url(text, self._field_values)
                return url if entry.verb == "open" else self._without_own_origin(url)
            case Kind.PATH:
                return self._path(text, parameteriser)
            case Kind.JSON:
                return arguments.mapped(text, parameteriser.text)
            case Kind.TEXT if not value.shape:
                labels = (element.name, element.field, element.html_id, element.near) if element else ()
                return parameteriser.text(text, labels)
        return text

    def _without_own_origin(self, url: str) -> str:
        if self._origin and _fixed_origin(url) == self._origin:
            return "/" + url.removeprefix(self._origin).removeprefix("/")
        return url

    def _options(self, step: Step, generaliser: Generaliser, cells: dict[str, str]) -> dict[str, str]:
        options = {name: text for name, text in step.options.items() if _DEFAULTS.get(name) != text}
        parameteriser = generaliser.parameteriser
        if "save" in options:
            options["save"] = self._path(options["save"], parameteriser)
        if "command" in options:
            options["command"] = command.joined(map(parameteriser.text, command.words_of(options["command"])))
        if "folder" in options and (folder := self._path(options.pop("folder"), Parameteriser({}))) != ".":
            options["folder"] = folder
        if "message" in options:
            asking = Generaliser(Parameteriser(parameteriser.values | cells, meant=cells))
            options["message"] = MASK.sub("*", asking.literal(options["message"]))
        return {name: self.leftovers.named(text) for name, text in options.items()}

    def _path(self, text: str, parameteriser: Parameteriser) -> str:
        """The journal has a path in full, unless it starts with a parameter. A flow has it from its own folder."""
        if text.startswith("{{"):
            return text
        relative = text
        if Path(text).drive == self._folder.drive:
            final_slash = "/" if text.endswith(("/", os.sep)) else ""
            relative = Path(os.path.relpath(text, self._folder)).as_posix() + final_slash
        return parameteriser.text(text if relative.startswith("../../..") else relative)


def _fixed_origin(url: str) -> str:
    """Gives the scheme and host of a template, or "" if a parameter is part of them."""
    parts = urlsplit(url) if re.match(r"https?://[^{]*?(/|$)", url) else None
    return f"{parts.scheme}://{parts.netloc}" if parts else ""
