"""A row of the recorded name may stand for someone else. The compiler and the resolver decide, with no browser."""

import pytest

from refrain.flow.seal import evidence_for
from refrain.lexicon import load_lexicon
from refrain.surfaces.observation import Request
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Cell
from refrain.targeting.resolver import resolve
from tests.recorder.entries import HOME, compiled, element, entry


def row(**columns):
    cells = (Cell("Ann Lee", "Name"), *(Cell(text, column) for column, text in columns.items()))
    return element("button", "Hold", cells=cells, row_kind="table", column="Actions", handle=str(columns))


def card(*lines):
    cells = (Cell("Ann Lee"), *(line if isinstance(line, Cell) else Cell(line) for line in lines))
    return element("button", "Hold", cells=cells, row_kind="list")


def found(recorded, *shown, named="Ann Lee"):
    flow = compiled(entry("click", recorded, row=named, writes=(Request("POST", HOME + "hold", 200),)))
    *_, click = flow.steps()
    bound = BoundTarget.bind(click.target, evidence_for(flow, click.target), {}, click.effect)
    return resolve(bound, shown, load_lexicon()).element


@pytest.mark.parametrize("named", ["Ann Lee", ""])
@pytest.mark.parametrize(
    ("then", "now"),
    [
        (row(Department="Sales", Office="Bergen"), row(Department="Finance", Office="Bergen")),
        (row(Abteilung="Vertrieb", Status="aktiv"), row(Abteilung="Einkauf", Status="aktiv")),
        (row(Faculty="Law"), row(Faculty="Music")),
        (row(Email="a@x.example", Team="Red"), row(Email="b@x.example", Team="Red")),
        (row(Born="1980-02-03"), row(Born="1991-04-05")),
        (card("Sales · Bergen", "Active"), card("Finance · Bergen", "Active")),
        (card("a@x.example"), card("b@x.example")),
        (row(Department="Sales"), card("Finance")),
    ],
)
def test_a_namesake_is_refused(then, now, named):
    assert found(then, then, named=named) and found(then, now, named=named) is None


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (row(Team="Red", Status="Hired", Seen="2 May 2024"), row(Team="Red", Status="Gone", Seen="3 June 2025")),
        (row(Team="Red", Mood="Glad"), row(Team="Red", Mood="Sad")),
        (row(Email="a@x.example", Team="Red"), row(Email="a@x.example", Team="Blue")),
        (row(Owner="Bo Chen", Points="120"), row(Owner="Raj Patel", Points="135")),
        (row(Team="Red", Office="Bergen", Mood="Glad"), row(Team="Red", Mood="Glad")),
        (row(Team="Red"), row(Team="Red", Office="Bergen")),
        (row(Team="Red", Office="Bergen"), card("Red · Bergen")),
        (card("Sales · Pending · 3 days ago"), card("Sales · On leave · 5 days ago")),
        (card("Onboarding"), card("Active")),
        (card("Sales", Cell("Lead", badge=True)), card("Sales", Cell("Won", badge=True))),
    ],
)
def test_the_same_record_is_found_although_its_state_or_its_columns_changed(then, now):
    assert found(then, now) == now


def test_of_two_with_one_name_the_recorded_one_is_taken():
    assert found(row(Team="Red"), row(Team="Blue"), row(Team="Red")) == row(Team="Red")
