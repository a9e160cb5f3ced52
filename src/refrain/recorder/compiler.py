"""From a journal to a flow, by small pure passes."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from refrain.flow.model import Flow
from refrain.flow.seal import sealed
from refrain.lexicon import Lexicon
from refrain.recorder.journal import JournalContents
from refrain.recorder.passes.assemble import assemble
from refrain.recorder.passes.dialogs import close_late, drop_dismissals
from refrain.recorder.passes.edits import merge_edits
from refrain.recorder.passes.exploration import drop_detours, drop_looking
from refrain.recorder.passes.failures import drop_failures
from refrain.recorder.passes.polling import forget_polling
from refrain.recorder.passes.sign_in import mark_banners, mark_sign_in
from refrain.recorder.passes.variables import name_what_was_read


def compile_flow(
    contents: JournalContents, lexicon: Lexicon, folder: Path, *, interrupted: bool = False
) -> tuple[Flow, list[str]]:
    """The flow, and notes for whoever recorded it. `folder` is where it will be kept."""
    notes = list(contents.notes)
    entries = forget_polling(contents.entries)
    entries = close_late(drop_failures(drop_dismissals(entries), notes))
    entries = name_what_was_read(entries, {*contents.header.params, *contents.secrets}, contents.header.params)
    entries = drop_looking(entries, notes)
    entries = drop_detours(entries, lexicon, notes)
    entries = merge_edits(entries)
    entries = mark_banners(entries, lexicon)
    entries = mark_sign_in(entries, lexicon)
    flow = assemble(entries, contents, lexicon, folder, notes)
    return sealed(replace(flow, interrupted=interrupted)), list(dict.fromkeys(notes))
