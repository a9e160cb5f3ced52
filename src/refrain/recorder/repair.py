"""Compiles what was done wherever a replay stopped, and puts it into that flow's text. Nothing else changes."""

from __future__ import annotations

import base64
from dataclasses import replace
from pathlib import Path

from refrain.flow.editing import Editor
from refrain.flow.model import Effect, Flow, Step, Target
from refrain.flow.template import escape
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.recorder.compiler import compile_flow
from refrain.recorder.entry import Entry, ReplayStop
from refrain.recorder.journal import JournalContents


def repaired(
    contents: JournalContents, lexicon: Lexicon, folder: Path, *, interrupted: bool
) -> tuple[bytes, list[str]]:
    editor = Editor(base64.b64decode(contents.header.source), contents.header.name)
    originals, notes = list(editor.flow.steps()), []
    declared = {secret.name for secret in editor.flow.secrets}
    ends = [*(stop.at for stop in contents.stops[1:]), len(contents.entries)]
    for stop, end in zip(contents.stops, ends, strict=True):
        header = replace(contents.header, params=contents.header.params | stop.variables)
        opened = Step("open", values=(escape(stop.origin),) if editor.flow.surface == "browser" else ())
        entries = [Entry(opened), *contents.entries[stop.at : end]]
        flow, remarks = compile_flow(replace(contents, header=header, entries=entries), lexicon, folder)
        notes += [remark for remark in remarks if "is no parameter" not in remark]
        for secret in [each for each in flow.secrets if each.name not in declared]:
            declared.add(secret.name)
            editor.declare_secret(secret)
        steps = [_with_evidence(step, flow, editor) for step in list(flow.steps())[1:]]
        _splice(editor, stop, originals[stop.step - 1], steps)
    if interrupted:
        editor.set(editor.root, {"interrupted": "true"})
    return editor.result(), notes


def _splice(editor: Editor, stop: ReplayStop, original: Step, steps: list[Step]) -> None:
    node = editor.step(stop.step)
    if stop.then == "retry" or not (steps or stop.then == "drop"):
        editor.insert(steps, node, after=False)
    elif (
        stop.delivered
        and stop.then != "drop"
        and not any(step.has(Trait.ACTIVATES) or step.verb == original.verb for step in steps)
    ):
        # The step itself worked. What was added says how to tell that now.
        for index in stop.unmet:
            editor.remove(editor.expectation(stop.step, index))
        editor.insert(steps, node, after=True)
    else:
        acting = [at for at, step in enumerate(steps) if step.has(Trait.ACTIVATES)]
        if (
            original.effect is Effect.IRREVERSIBLE
            and acting
            and all(step.effect is not Effect.IRREVERSIBLE for step in steps)
        ):
            steps[acting[-1]] = replace(steps[acting[-1]], effect=Effect.IRREVERSIBLE)  # a new label makes it no safer
        editor.insert(steps, node, after=False)
        editor.remove(node)


def _with_evidence(step: Step, flow: Flow, editor: Editor) -> Step:
    def renumbered(target: Target | None) -> Target | None:
        if target is None or not target.seen:
            return target
        editor.put_evidence(key := editor.unused_evidence_id(), flow.evidence[target.seen])
        return replace(target, seen=key)

    expects = tuple(replace(expect, target=renumbered(expect.target)) for expect in step.expects)
    return replace(step, target=renumbered(step.target), partner=renumbered(step.partner), expects=expects)
