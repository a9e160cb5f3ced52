"""Compiles a journal into a flow, by small pure passes."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from refrain.collector import without_collector
from refrain.flow.model import Flow
from refrain.flow.seal import sealed
from refrain.lexicon import Lexicon
from refrain.recorder.entry import Entry
from refrain.recorder.item_values import ItemValues
from refrain.recorder.journal import JournalContents
from refrain.recorder.passes.addresses import lift_addresses, mark_chosen_pages
from refrain.recorder.passes.assemble import assemble
from refrain.recorder.passes.banners import mark_banners, note_notices
from refrain.recorder.passes.confirmations import mark_confirmations
from refrain.recorder.passes.dialogs import drop_error_dialogs, note_closed_dialogs
from refrain.recorder.passes.edits import merge_edits
from refrain.recorder.passes.exploration import drop_detours, drop_idle_steps
from refrain.recorder.passes.failures import drop_failures
from refrain.recorder.passes.gaps import gaps_in
from refrain.recorder.passes.item_start import start_items
from refrain.recorder.passes.items import gaps_in_loop, lift_cells, mark_item, parts_of
from refrain.recorder.passes.pins import pin_params
from refrain.recorder.passes.read_files import name_downloads
from refrain.recorder.passes.sign_in import mark_sign_in
from refrain.recorder.passes.variables import name_used_reads
from refrain.recorder.passes.writes import drop_polling, find_the_job, settle_item_pages, settle_writes

_MARKED = 'So the flow is marked interrupted="true", and does not run. Add what it lacks, and then remove the mark.'


@without_collector()
def compile_flow(
    contents: JournalContents, lexicon: Lexicon, folder: Path, *, interrupted: bool = False
) -> tuple[Flow, list[str]]:
    """Gives the sealed flow, and notes for whoever recorded it. `folder` is where the flow will be kept."""
    flow, notes = run_passes(contents, lexicon, folder)
    flow = pin_params(flow, contents.params, notes)
    return sealed(replace(flow, interrupted=interrupted or flow.interrupted)), notes


def run_passes(contents: JournalContents, lexicon: Lexicon, folder: Path) -> tuple[Flow, list[str]]:
    """Gives the steps as a flow, with notes on them. A repair uses this for each part that it splices in."""
    notes, gaps, params, loop = list(contents.notes), list(contents.gaps), contents.header.params, contents.loop
    entries = mark_item(contents.entries, loop)
    entries = drop_polling(entries)
    entries = drop_error_dialogs(entries)
    entries = note_notices(entries)
    tried = entries
    entries = drop_failures(entries, params, notes)
    entries = note_closed_dialogs(entries)
    entries = name_used_reads(entries, {*params, *contents.secrets}, params)
    entries = settle_item_pages(entries, loop, lexicon)
    entries = settle_writes(entries, lexicon)
    entries = [each for part in parts_of(entries) for each in _tidied(part, lexicon, notes)]
    entries = name_downloads(entries, {*params, *contents.secrets})
    entries = mark_banners(entries, lexicon)
    entries = mark_sign_in(entries, lexicon)
    entries = find_the_job(entries)
    entries = mark_confirmations(entries)
    if loop:
        entries = start_items(
            entries, loop, ItemValues(loop, lexicon, params.values()), {*params, *contents.secrets}, gaps
        )
        entries = lift_cells(entries, loop, params, lexicon, contents.header.folder, gaps)
    entries = lift_addresses(entries, params)
    entries = mark_chosen_pages(entries, params)
    flow = assemble(entries, contents, lexicon, folder, notes)
    gaps += gaps_in(tried, writes=any(step.effect for step in flow.steps()))
    gaps += gaps_in_loop(flow, loop) if loop else ()
    notes += [*gaps, _MARKED] if gaps else []
    return replace(flow, interrupted=bool(gaps)), list(dict.fromkeys(notes))


def _tidied(entries: list[Entry], lexicon: Lexicon, notes: list[str]) -> list[Entry]:
    entries = drop_idle_steps(entries, notes)
    entries = drop_detours(entries, lexicon, notes)
    return merge_edits(entries)
