"""Compiles the steps that were taken after a replay stopped, and splices them into the text of its flow."""

from __future__ import annotations

import base64
from dataclasses import replace
from pathlib import Path

from refrain.flow.editing import Editor
from refrain.flow.model import Effect, Flow, Step, Target
from refrain.flow.template import escape
from refrain.flow.verbs import BROWSER, Trait
from refrain.lexicon import Lexicon
from refrain.recorder.compiler import run_passes
from refrain.recorder.entry import Entry, ReplayStop
from refrain.recorder.journal import JournalContents


def repair_flow(
    contents: JournalContents, lexicon: Lexicon, folder: Path, *, interrupted: bool
) -> tuple[bytes, list[str]]:
    """Gives the text of the repaired flow, and notes for whoever repaired it."""
    editor = Editor(base64.b64decode(contents.header.source), contents.header.name)
    originals, notes = list(editor.flow.steps()), []
    declared = {secret.name for secret in editor.flow.secrets}
    ends = [*(stop.at for stop in contents.stops[1:]), len(contents.entries)]
    for stop, end in zip(contents.stops, ends, strict=True):
        # The passes take the origin and the surface from an `open`, so one is put first and dropped again.
        opened = Step("open", values=(escape(stop.origin),) if editor.flow.surface == BROWSER else ())
        header = replace(contents.header, params=contents.header.params | stop.variables)
        part = replace(contents, header=header, entries=[Entry(opened), *contents.entries[stop.at : end]])
        flow, part_notes = run_passes(part, lexicon, folder)
        notes += part_notes
        interrupted |= flow.interrupted
        for secret in [each for each in flow.secrets if each.name not in declared]:
            declared.add(secret.name)
            editor.declare_secret(secret)
        steps = [_with_evidence(step, flow, editor) for step in list(flow.steps())[1:]]
        _splice(editor, stop, originals[stop.step - 1], steps)
    if interrupted:
        editor.set(editor.root, {"interrupted": "true"})
    return editor.result(), notes


def _splice(editor: Editor, stop: ReplayStop, original: Step, steps: list[Step]) -> None:
    """Puts the new steps before, after or in place of the step at which the replay stopped."""
    node = editor.step(stop.step)
    redone = any(step.has(Trait.ACTIVATES) or step.verb == original.verb for step in steps)
    if stop.then == "retry" or not (steps or stop.then == "drop"):
        editor.insert(steps, node, after=False)
    elif stop.delivered and stop.then != "drop" and not redone:
        # The step itself worked, and the new steps are the way to tell that it has.
        for index in stop.unmet:
            editor.remove(editor.expectation(stop.step, index))
        editor.insert(steps, node, after=True)
    else:
        editor.insert(_as_risky_as(original, steps), node, after=False)
        editor.remove(node)


def _as_risky_as(original: Step, steps: list[Step]) -> list[Step]:
    """What replaces an irreversible step is irreversible too: a new label makes it no safer."""
    activating = [at for at, step in enumerate(steps) if step.has(Trait.ACTIVATES)]
    is_marked = any(step.effect is Effect.IRREVERSIBLE for step in steps)
    if original.effect is not Effect.IRREVERSIBLE or is_marked or not activating:
        return steps
    last = activating[-1]
    return [*steps[:last], replace(steps[last], effect=Effect.IRREVERSIBLE), *steps[last + 1 :]]


def _with_evidence(step: Step, flow: Flow, editor: Editor) -> Step:
    """Copies the step's evidence into the edited flow, under ids that are free there."""

    def renumbered(target: Target | None) -> Target | None:
        if target is None or not target.seen:
            return target
        editor.put_evidence(key := editor.unused_evidence_id(), flow.evidence[target.seen])
        return replace(target, seen=key)

    if step.seen:
        editor.put_evidence(key := editor.unused_evidence_id(), flow.evidence[step.seen])
        step = replace(step, seen=key)
    expects = tuple(replace(expect, target=renumbered(expect.target)) for expect in step.expects)
    return replace(step, target=renumbered(step.target), partner=renumbered(step.partner), expects=expects)
