"""Checks what the grammar cannot: that a flow opens first, and declares every name before it uses it."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator
from contextlib import contextmanager

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.flow import arguments, command, grammar, params, template
from refrain.flow.combinations import first_clash
from refrain.flow.document import invalid
from refrain.flow.model import (
    EVIDENCE_PATTERNS,
    Effect,
    Flow,
    Group,
    Param,
    SecretName,
    Step,
    Target,
    items_of,
)
from refrain.flow.seal import evidence_for, evidence_of
from refrain.flow.verbs import APP_ATTRIBUTES, BROWSER_ATTRIBUTES, Trait

FAILURE = "failure"  # the variable that tells <on-failure> what went wrong
Item = Step | Group


def validate(flow: Flow, source: str) -> None:
    if found := problems(flow, source):
        raise found[0]


def problems(flow: Flow, source: str) -> list[RefrainError]:
    """Gives every error in the flow. Each message starts with its file and line."""
    return _Validator(flow, source).run()


class _Validator:
    def __init__(self, flow: Flow, source: str) -> None:
        self._flow, self._source = flow, source
        self._found: list[RefrainError] = []
        self._declared: set[str] = set()
        self._first, self._surface = next(flow.steps(), None), flow.surface
        self._open: set[str] = set()

    def run(self) -> list[RefrainError]:
        declarations: list[Param | SecretName] = [*self._flow.params, *self._flow.secrets]
        for declared in declarations:
            with self._at(declared.file, declared.line):
                if template.checked_variable(declared.name) in self._declared:
                    raise _wrong(f'"{declared.name}" is declared twice.', "Remove or rename one of them.")
                self._declared.add(declared.name)
                if isinstance(declared, Param):
                    _check_param(declared)
                else:
                    _check_secret(declared)
        first = self._first
        with self._at(first.file if first else "", first.line if first else 1):
            if not first or first.verb != "open":
                raise _wrong("A flow's first step must be <open>.", 'Add <open url="https://..."/>.')
        self._body(self._flow.body, {*self._declared, *params.DAYS}, ())
        return self._found

    @contextmanager
    def _at(self, file: str, line: int) -> Iterator[None]:
        """Collects an error that is raised inside, with this place."""
        try:
            yield
        except RefrainError as error:
            self._found.append(invalid(file or self._source, line, error.message, error.hint))

    def _body(self, body: tuple[Item, ...], known: set[str], within: tuple[str, ...]) -> None:
        """Checks a body, and adds the names that its steps read into to `known`."""
        for before, item in zip((None, *body), body, strict=False):
            if isinstance(item, Step):
                self._step(item, known, within)
                continue
            with self._at(item.file, item.line):
                self._check_group(item, before, within)
                for key in item.options.keys() & {"test", "in"}:
                    _check_names(str(template.sole_expression(item.options[key])), known)
            self._templates(item.condition_step(), known)
            own = {item.options["as"]} if item.kind == "for-each" else set()
            if item.kind == "on-failure":  # it may run at any point; a variable that was not read yet is empty
                own = {FAILURE, *(step.options.get("into", "") for step in self._flow.steps())}
            # <verify> runs in a later run, which has read nothing.
            inner = {*self._declared, *params.DAYS} if item.kind == "verify" else known | own
            self._body(item.body, inner, (*within, item.kind))
            if item.kind not in ("on-failure", "verify"):
                known |= inner - own

    def _step(self, step: Step, known: set[str], within: tuple[str, ...]) -> None:
        with self._at(step.file, step.line):
            self._check_surface(step)
            _check_step(step)
            in_selectors = {name for each in step.targets() for name in template.names(each.css + each.xpath)}
            if in_selectors & {secret.name for secret in self._flow.secrets}:
                raise _wrong("A secret cannot be put into css or xpath.", "Use it in name, near, row or section.")
            if step is self._first and set(within) - {"goal", "setup", "include"}:
                raise _wrong("<open> cannot depend on anything.", "Move it to the top.")
            if "verify" in within and step.effect in (Effect.WRITE, Effect.IRREVERSIBLE):
                raise _wrong("<verify> only looks.", 'Remove this write, or mark a search by POST as effect="read".')
        self._templates(step, known)
        if into := step.options.get("into"):
            with self._at(step.file, step.line):
                self._check_new_name(into)
            known.add(into)

    def _check_surface(self, step: Step) -> None:
        surface = step.surface(self._surface)
        if step.verb == "open" and surface == "browser" and surface in self._open and not step.file:
            raise _wrong("A flow opens once.", "Use <goto> for a later address.")
        if step.verb == "open":
            self._check_opening(step, surface)
            self._open.add(surface)
        elif surface not in self._open and self._first and self._first.verb == "open" and step.verb != "call":
            example = 'command="..."' if surface == "desktop" else 'url="https://..."'
            raise _wrong(
                f"<{step.verb}> is for the {surface}, which is not open here.", f"Put <open {example}/> first."
            )
        elif step.verb == "close":
            self._open.discard(surface)
        if surface not in step.spec.surfaces:
            raise _wrong(f"The {surface} has no <{step.verb}>.", 'Remove on="...".')
        for attribute in step.spec.attributes:
            if attribute.name in step.options and surface not in attribute.surfaces:
                raise _wrong(f'On the {surface}, <{step.verb}> has no "{attribute.name}".', "Remove it.")

    def _check_opening(self, step: Step, surface: str) -> None:
        if step.on not in ("", surface):
            raise _wrong(f'This <open> is for the {surface}, so on="{step.on}" cannot apply.', "Remove it.")
        first = next((each for each in self._flow.steps() if each.verb == "open" and each.values), step)
        # An included flow runs in the browser that is open. A window of another size changes nothing that it sends.
        differing = [name for name, text in step.options.items() if text != first.options.get(name)]
        if step.values and (lost := next((name for name in differing if name != "viewport"), "")):
            message = f'The browser is already open, so this "{lost}" cannot apply.'
            raise _wrong(message, "Give the first <open> the same, or remove it here.")

    def _templates(self, step: Step, known: set[str]) -> None:
        for line, text in dict.fromkeys(templates_of(step, self._flow)):
            with self._at(step.file, line):
                _check_names(text, known)

    def _check_new_name(self, name: str) -> None:
        if template.checked_variable(name) in self._declared:
            raise _wrong(f'"{name}" is already a parameter or a secret.', "Choose another name.")

    def _check_group(self, group: Group, before: Item | None, within: tuple[str, ...]) -> None:
        kind = group.kind
        if grammar.GROUPS[kind].has_condition and bool(group.condition) == ("test" in group.options):
            raise _wrong(f"<{kind}> needs one condition.", 'Give it either test="{{ ... }}", or text, url or a target.')
        if kind == "else" and not (isinstance(before, Group) and before.kind == "if"):
            raise _wrong("This <else> follows no <if>.", "Put it straight after </if>.")
        if kind == "for-each":
            self._check_new_name(group.options["as"])
        if kind == "on-failure" and set(within) - {"goal", "include"}:
            raise _wrong(f"<on-failure> cannot stand in <{within[-1]}>.", "Put it in a <goal>, or at the flow's end.")
        if kind == "verify":
            last = group.body[-1] if group.body else None
            if within or group is not next(each for each in items_of(self._flow.body) if _is(each, "verify")):
                raise _wrong("A flow has one <verify>, of its own and outside any group.", "Move or remove this one.")
            if not isinstance(last, Step) or not last.has(Trait.CHECKS) or last.optional:
                raise _wrong("<verify> must end in an <expect>.", "Expect what shows only if the write has landed.")
        if not group.body and kind in ("for-each", "while"):
            raise _wrong(f"This <{kind}> holds no step.", f"Put its steps between <{kind} ...> and </{kind}>.")


def _is(item: Item, kind: str) -> bool:
    return isinstance(item, Group) and item.kind == kind


def _check_names(text: str, known: set[str]) -> None:
    for name in sorted(template.names(text) - known):
        hint = f'{did_you_mean(name, known - {""})} To add it, write <param name="{name}"/>.'
        raise _wrong(f'"{name}" is not a parameter, a secret or an earlier result.', hint.strip())


def _check_param(param: Param) -> None:
    if param.type is not None and param.type not in params.TYPES:
        raise _wrong(f'"{param.type}" is not a type.', did_you_mean(param.type, params.TYPES))
    if param.default is not None:
        _check_names(param.default, set(params.DAYS))
        today = datetime.date.today()
        params.typed(param, template.render(param.default, params.date_variables(today)), today)


def _check_secret(secret: SecretName) -> None:
    for origin in (secret.origin or "").split():
        if not re.fullmatch(r"[a-z]+://[^/?#@]*/?", origin):
            raise _wrong(f'"{origin}" is not an origin.', "Write it like https://login.example, with no path.")


def templates_of(step: Step, flow: Flow | None = None) -> Iterator[tuple[int, str]]:
    """Yields every template of a step with its line. Given the flow, it yields those of the step's evidence too."""
    texts = [*step.values, *step.options.values()]
    for target in step.targets():
        texts += [getattr(target, name) for name in grammar.TARGET]
        if flow and (evidence := evidence_for(flow, target)):
            texts += [getattr(evidence, name) for name in EVIDENCE_PATTERNS]
    if flow and not step.target and (own := evidence_of(flow, step)):
        texts.append(own.errors)
    yield from ((step.line, text) for text in texts if text)
    yield from ((expect.line, getattr(expect, name)) for expect in step.expects for name in grammar.EXPECT)


def _check_open(step: Step) -> None:
    if len(step.values) + len(step.options.keys() & {"command", "attach"}) != 1:
        raise _wrong("<open> needs one thing to open.", 'Give it url="...", command="..." or attach="...".')
    if stray := step.options.keys() & {each.name for each in (APP_ATTRIBUTES if step.values else BROWSER_ATTRIBUTES)}:
        raise _wrong(f'"{min(stray)}" is not for {"a browser" if step.values else "an application"}.', "Remove it.")
    if "command" in step.options:
        command.words_of(step.options["command"])


def _check_drag(step: Step) -> None:
    if bool(step.partner) == ("by" in step.options):
        raise _wrong("<drag> needs one end.", 'Give it either a <to .../> child or by="DX,DY".')
    if step.target and step.partner and step.target.via != step.partner.via:
        raise _wrong("Both ends of a drag are in pixels, or neither is.", 'Give both via="pixels".')


def _check_dialog(step: Step) -> None:
    if "answer" not in step.options:
        raise _wrong('<dialog> needs the attribute "answer".', 'Add answer="accept" or answer="dismiss".')


def _check_get(step: Step) -> None:
    what = step.options.get("what", "text")
    if bool(step.target) == (what in ("url", "title")):
        raise _wrong(f'<get what="{what}"> {"takes no" if step.target else "needs a"} target.', "Mend the step.")
    if step.partner and what != "table":
        raise _wrong("Only a table has a next page.", 'Add what="table", or remove <next>.')
    if "partial" in step.options and what != "table":
        raise _wrong("Only a table can be read in part.", 'Add what="table", or remove "partial".')


def _check_call(step: Step) -> None:
    if not (step.options.get("server") and step.options.get("tool")):
        raise _wrong("<call> needs a server and a tool.", 'Add server="..." and tool="...".')
    arguments.parse(step.values[0] if step.values else "")


# The verbs whose attributes depend on each other in ways that their specs cannot say.
_VERB_CHECKS = {
    "open": _check_open,
    "drag": _check_drag,
    "dialog": _check_dialog,
    "get": _check_get,
    "call": _check_call,
}


def check_combination(step: Step, code: Code = Code.INVALID_FLOW) -> None:
    """Raises if one of the verb's own attributes would have no effect beside the others."""
    value = {step.spec.value.attribute: step.values[0]} if step.spec.value and step.values else {}
    if clash := first_clash(step.spec.conditions, step.options | value):
        other = f'{clash.other}="{step.options[clash.other]}"' if clash.values else f'"{clash.other}"'
        how, fix = ("without", f"Add {other}, or remove it.") if clash.is_missing else ("with", "Remove one of them.")
        raise RefrainError(code, f'The "{clash.name}" of {step.verb} has no effect {how} {other}.', fix)


def _check_step(step: Step) -> None:
    if check := _VERB_CHECKS.get(step.verb):
        check(step)
    check_combination(step)
    if step.expects and "expect" in step.spec.lacks:
        raise _wrong(f'<{step.verb}> has no use for "expect".', "Remove it.")
    if step.has(Trait.CHECKS) and step.expects[0].request:
        raise _wrong("A request is the effect of a step.", "Move this <expect> inside the step that sends it.")
    for target in step.targets():
        may_be_pixels = target is step.partner or (target is step.target and step.has(Trait.IN_PIXELS))
        if target.via and not may_be_pixels:
            raise _wrong("Pixels can only be clicked, hovered, filled, dragged or read.", "Check with text alone.")
        if target.via and target != Target(name=target.name, row=target.row, via=target.via, seen=target.seen):
            raise _wrong("A target in pixels has only a name and a row.", "Remove the rest.")
        if template.names(target.role):
            raise _wrong("A value cannot be put into role.", "Use it in name, near, row, section, css or xpath.")


def _wrong(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_FLOW, message, hint)
