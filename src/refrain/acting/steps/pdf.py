"""`pdf`: prints the page to a file, once it has come to rest."""

from __future__ import annotations

from pathlib import Path

from refrain.acting.action import Action, Mode
from refrain.acting.result import StepResult
from refrain.acting.steps.get import Reader
from refrain.files import write_atomically
from refrain.surfaces.protocol import Surface


async def save_pdf(surface: Surface, reader: Reader, action: Action, mode: Mode) -> StepResult:
    if mode.rehearsing:  # a dry run leaves the last real run's files alone
        return StepResult(skipped=True)
    result = await reader.await_page(action)
    paper, landscape = action.options.get("paper", "a4"), action.options.get("landscape") == "true"
    write_atomically(Path(action.values[0]), await surface.pdf(paper, landscape=landscape))
    return StepResult(value=action.values[0], notes=result.notes, observation=result.observation)
