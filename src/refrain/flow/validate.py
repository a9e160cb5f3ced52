"""What a flow must satisfy beyond its grammar: it opens first, and every name is declared before its use."""

from __future__ import annotations

from collections.abc import Iterator

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.flow import grammar, template
from refrain.flow.document import invalid
from refrain.flow.model import EVIDENCE_PATTERNS, Flow, Param, SecretName, Step
from refrain.flow.seal import evidence_for


def validate(flow: Flow, source: str) -> None:
    known: set[str] = set()
    declarations: list[Param | SecretName] = [*flow.params, *flow.secrets]
    line = 1
    try:
        for declared in declarations:
            line = declared.line
            if template.checked_variable(declared.name) in known:
                raise _wrong(f'"{declared.name}" is declared twice.', "Remove or rename one of them.")
            known.add(declared.name)
        given, steps = set(known), list(flow.steps())
        line = steps[0].line if steps else 1
        if not steps or steps[0].verb != "open":
            raise _wrong("A flow's first step must be <open>.", 'Add <open url="https://..."/>.')
        for step in steps:
            line = step.line
            _check_step(step, first=step is steps[0])
            for line, text in templates_of(step, flow):  # noqa: B007 (the handler below reads `line`)
                for name in sorted(template.names(text) - known):
                    hint = f'{did_you_mean(name, known)} To add it, write <param name="{name}"/>.'
                    raise _wrong(f'"{name}" is not a parameter, a secret or an earlier result.', hint.strip())
            if into := step.options.get("into"):
                if template.checked_variable(into) in given:
                    raise _wrong(f'"{into}" is already a parameter or a secret.', "Read it into another name.")
                known.add(into)
    except RefrainError as error:
        raise invalid(source, line, error.message, error.hint) from None


def templates_of(step: Step, flow: Flow | None = None) -> Iterator[tuple[int, str]]:
    """Every template of a step with its line; given the flow, those of its evidence too."""
    texts = [*step.values, *step.options.values()]
    for target in step.targets():
        texts += [getattr(target, name) for name in grammar.TARGET]
        if flow and (evidence := evidence_for(flow, target)):
            texts += [getattr(evidence, name) for name in EVIDENCE_PATTERNS]
    yield from ((step.line, text) for text in texts if text)
    yield from ((expect.line, getattr(expect, name)) for expect in step.expects for name in grammar.EXPECT)


def _check_step(step: Step, *, first: bool) -> None:
    if step.verb == "open" and not first:
        raise _wrong("A flow opens once.", "Use <goto> for a later address.")
    if step.verb == "drag" and bool(step.partner) == ("by" in step.options):
        raise _wrong("<drag> needs one end.", 'Give it either a <to .../> child or by="DX,DY".')
    if step.verb == "dialog" and "answer" not in step.options:
        raise _wrong('<dialog> needs the attribute "answer".', 'Add answer="accept" or answer="dismiss".')
    if step.verb == "get":
        what = step.options.get("what", "text")
        if bool(step.target) == (what in ("url", "title")):
            raise _wrong(f'<get what="{what}"> {"takes no" if step.target else "needs a"} target.', "Mend the step.")
        if step.partner and what != "table":
            raise _wrong("Only a table has a next page.", 'Add what="table", or remove <next>.')
    if step.verb in grammar.CHECKS and step.expects[0].request:
        raise _wrong("A request is the effect of a step.", "Move this <expect> inside the step that sends it.")
    for target in step.targets():
        if any(template.names(selector) for selector in (target.css, target.xpath, target.role)):
            raise _wrong("A value cannot be put into css, xpath or role.", "Use it in name, near, row or section.")


def _wrong(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_FLOW, message, hint)
