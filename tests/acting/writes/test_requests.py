"""Which of a step's requests are writes, from facts alone."""

from dataclasses import replace

import pytest

from refrain.acting.action import Action
from refrain.acting.context import StepContext
from refrain.acting.writes.requests import writes_of
from refrain.lexicon import Lexicon, shipped_languages
from refrain.surfaces.observation import Cause, Message, Observation, Request
from refrain.targeting.element import Element, Page

SITE = "https://shop.example"
LEXICON = Lexicon(shipped_languages())
BUTTON = Element("1", "button", "Kirjaa", page=Page(f"{SITE}/orders"))
LINK, TAB = replace(BUTTON, role="link"), replace(BUTTON, role="tab")
DONE = Message("Valmis.", "success", fresh=True)


def post(path, **more):
    return Request("POST", SITE + path, 200, **{"cause": Cause.DIRECT} | more)


def get(path, status=200):
    return Request("GET", SITE + path, status, cause=Cause.DIRECT, document=True)


def wrote(element, *requests, ends_at="/orders", **seen):
    observation = Observation(Page(SITE + ends_at), f"{SITE}/orders", requests=requests, **seen)
    return bool(writes_of(StepContext(Action("click"), element), observation, (), LEXICON))


CASES = {
    "anything unknown": (True, wrote(BUTTON, post("/x"))),
    "a post to another site": (True, wrote(BUTTON, post("/x", own_site=False))),
    "analytics": (False, wrote(BUTTON, post("/collect"))),
    "analytics by name that carries the form": (True, wrote(BUTTON, post("/metrics", carries=("a1",)))),
    "analytics by name under Add": (True, wrote(replace(BUTTON, name="Add"), post("/metrics"))),
    "a search": (False, wrote(BUTTON, post("/search", carries=("a1",), brings_data=True))),
    "a search by name that is confirmed": (True, wrote(BUTTON, post("/search"), messages=(DONE,))),
    "a record within a workspace": (True, wrote(BUTTON, post("/workspaces/4/tasks", brings_data=True))),
    "a noun that may be a fetch": (True, wrote(BUTTON, post("/events", carries=("a1",), brings_data=True))),
    "a count that is handed in": (True, wrote(BUTTON, post("/stock/count", carries=("a1",)))),
    "a saved search": (True, wrote(BUTTON, post("/saved-search", carries=("a1",), brings_data=True))),
    "a button's method": (True, wrote(BUTTON, post("/rpc", call="picking/button_validate", brings_data=True))),
    "a list of records": (False, wrote(BUTTON, post("/orders/list", answers=("json []",), brings_data=True))),
    "a link with a token": (
        True,
        wrote(replace(LINK, href="/x"), get("/x?action=frob&token=9f8e7d6c5b"), ends_at="/x"),
    ),
    "a link that is respelled": (False, wrote(LINK, get("/w?t=A+B", 301), get("/wiki/A_B"), ends_at="/wiki/A_B")),
    "a path that is respelled": (False, wrote(LINK, get("/w/7%20B", 301), get("/w/7_B"), ends_at="/w/7_B")),
    "a tab's state": (False, wrote(TAB, post("/x"))),
    "a tab that deletes": (True, wrote(TAB, post("/x/delete"))),
    "a poll": (False, wrote(BUTTON, post("/x", cause=Cause.BACKGROUND))),
    "an outbox": (True, wrote(BUTTON, post("/x", cause=Cause.BACKGROUND, carries=("a1",)))),
    "a new page's data": (False, wrote(LINK, get("/list"), post("/x", cause=Cause.ARRIVAL, brings_data=True))),
    "a link to a record": (False, wrote(LINK, get("/orders/7"), ends_at="/orders/7", navigated=True)),
    "a link that gains a slash": (False, wrote(LINK, get("/o/7", 301), get("/o/7/"), ends_at="/o/7/", navigated=True)),
    "a short link": (False, wrote(LINK, get("/go?id=7", 302), get("/o/7"), ends_at="/o/7", navigated=True)),
    "a link that comes back": (True, wrote(LINK, get("/x?id=7", 302), get("/orders"), navigated=True)),
    "a link that is confirmed": (True, wrote(LINK, get("/x?id=7"), ends_at="/x", navigated=True, messages=(DONE,))),
    "a link whose label says so": (True, wrote(replace(LINK, name="Genehmigen"), get("/x?id=7"), ends_at="/x")),
    "a link that asks first": (False, wrote(replace(LINK, name="Delete"), get("/7/delete"), opens_a_form=True)),
    "a link to the sign-in": (False, wrote(LINK, get("/o/7", 302), get("/in"), ends_at="/in", asks_password=True)),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_a_write_unless_something_shows_otherwise(case):
    expected, found = CASES[case]
    assert found is expected
