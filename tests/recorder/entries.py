"""Journal entries for tests of the compiler that need no browser."""

from pathlib import Path

from refrain.flow.model import Step
from refrain.flow.writer import step_line
from refrain.lexicon import load_lexicon
from refrain.recorder.compiler import compile_flow
from refrain.recorder.entry import Entry, JournalHeader
from refrain.recorder.journal import JournalContents
from refrain.surfaces.observation import Observation
from refrain.targeting.element import Element, ElementCapture, Page

HOME = "http://shop.test/"


def element(role, name, **facts):
    return Element(role=role, name=name, path=f"/{name}", page=Page(HOME), **facts)


def entry(verb, on=None, *values, options=None, url=HOME, leads_to=None, **facts):
    observation = Observation(Page(leads_to or url), url_before=url, navigated=bool(leads_to))
    step = Step(verb, values=values, options=options or {})
    return Entry(step, on and ElementCapture(on), observation=observation, **facts)


def compiled(*entries):
    contents = JournalContents(JournalHeader("job", "."), [entry("open", None, HOME), *entries])
    return compile_flow(contents, load_lexicon(), Path())[0]


def lines(flow):
    """The tag of each step after the <open>."""
    return [step_line(step) for step in flow.steps()][1:]
