"""Properties of the resolver, over pages that are made up here and need no browser."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.flow.model import Effect, Target
from refrain.lexicon import load_lexicon
from refrain.lexicon.meaning import Relation
from refrain.targeting.bound import BoundTarget
from refrain.targeting.describe import describe
from refrain.targeting.element import Cell, Element, ElementCapture, Page
from refrain.targeting.naming import DescribeContext
from refrain.targeting.resolver import resolve
from refrain.targeting.similarity import appearance_of

LEXICON = load_lexicon()
NAMES = ["Ann Lee", "Ann Leeds", "Joann Lee", "Ann", "A-104", "A-1042", "李雷", "李雷雷", "Store", "Save"]
LABELS = ["Edit", "Change", "Hold", "Hold all", "Approve", "Reject", "Save", "Don't save"]


@st.composite
def pages(draw):
    """A table with the same buttons in each row, and one of those buttons."""
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=6, unique=True))
    labels = draw(st.lists(st.sampled_from(LABELS), min_size=1, max_size=3, unique=True))
    elements = [
        Element(
            f"{name}/{label}", "button", label, cells=(Cell(name, "Name"), Cell("open", "State", shared=True)), row_kind="table",
            row_number=row + 1, column="Actions", page=Page("http://x/", "", "People", ("People",)), tag="button",
            html_id=f"b{row}{place}", classes=f"btn c{place}", path=f"table/tr[{row + 1}]/td[3]/button[{place + 1}]",
            box=(400 + 60 * place, 30 * row, 50, 20), peers=tuple(other for other in labels if other != label),
        )
        for row, name in enumerate(names)
        for place, label in enumerate(labels)
    ]  # fmt: skip
    return elements, draw(st.sampled_from(elements))


def recorded(elements, chosen):
    rivals = tuple(each for each in elements if each is not chosen and each.name == chosen.name)
    target = describe(ElementCapture(chosen, rivals), DescribeContext(LEXICON)).target
    return BoundTarget.bind(target, replace(appearance_of(chosen), key_column="Name", traits="tabled"), {})


def redesigned(elements, seed):
    """Shuffled, so that ids and places pass to other rows; wrapped; and restyled."""
    chance = random.Random(seed)
    places = chance.sample(elements, len(elements))
    wrapper, role = "div/" * chance.randrange(3), chance.choice(["button", "link"])
    moved = [
        replace(each, role=role, html_id=place.html_id, box=place.box, row_number=place.row_number, path=wrapper + place.path, classes=chance.choice([place.classes, "x9", ""]))
        for each, place in zip(elements, places, strict=True)
    ]  # fmt: skip
    return chance.sample(moved, len(moved))


@given(pages(), st.integers())
def test_shuffling_wrapping_and_restyling_never_change_the_element_chosen(page, seed):
    elements, chosen = page
    assert resolve(recorded(elements, chosen), redesigned(elements, seed), LEXICON).element.handle == chosen.handle


@given(pages(), st.integers(), st.booleans())
def test_removing_it_never_yields_another(page, seed, whole_row):
    elements, chosen = page
    left = [
        each
        for each in redesigned(elements, seed)
        if each.handle != chosen.handle and not (whole_row and each.cells == chosen.cells)
    ]
    assert resolve(recorded(elements, chosen), left, LEXICON).element is None


@pytest.mark.parametrize(
    ("then", "now", "relation"),
    [
        ("Save", "Save changes", Relation.SAME),
        ("E-mail address", "Your email (optional)", Relation.SAME),
        ("保存", "保存更改", Relation.SAME),
        ("搜索", "立即查询", Relation.SAME),
        ("Add", "Add order", Relation.FULLER),
        ("Add", "Add user", Relation.PARTIAL),
        ("Subscribe", "Unsubscribe", Relation.OPPOSITE),
        ("同意", "不同意", Relation.OPPOSITE),
        ("Move from A to B", "Move from B to A", Relation.OPPOSITE),
        ("Reply", "Reply all", Relation.WIDER),
        ("Save", "Save as", Relation.WIDER),
        ("Delete selected", "Delete", Relation.WIDER),
        ("Cancel", "Cancel order", Relation.WIDER),
        ("Password", "Confirm password", Relation.PARTIAL),
        ("Name", "Last name", Relation.OTHER),
        ("Pay 10", "Pay 100", Relation.OTHER),
        ("C", "C++", Relation.UNRELATED),
    ],
)
def test_what_one_label_is_to_another(then, now, relation):
    assert LEXICON.meanings.compare(then, now, ["Orders"]) is relation


LINK = Element(
    "it", "link", "Orders", tag="a", href="/orders", path="header/a", box=(300, 10, 60, 20), peers=("Home", "Reports"),
    landmark="banner",
)  # fmt: skip
ELSEWHERE = {"path": "div/div/span", "box": (1500, 900, 90, 30), "peers": ("Other",), "landmark": ""}


def chosen(old, *page, effect=Effect.READ, heal=True):
    bound = BoundTarget.bind(Target(old.role, old.name), appearance_of(old), {}, effect)
    element = resolve(bound, page, LEXICON, heal=heal).element
    return element and element.handle


def test_a_link_that_kept_only_its_label_is_followed_if_the_whole_page_changed():
    moved = replace(LINK, href="/shop/history", **ELSEWHERE)
    assert chosen(LINK, moved) == "it"
    assert not chosen(LINK, moved, replace(LINK, handle="in its place", name="Invoices", href="/invoices"))
    assert not chosen(LINK, moved, heal=False)
    assert not chosen(LINK, moved, effect=Effect.IRREVERSIBLE)


def test_a_plain_link_to_the_same_address_may_gain_any_words():
    wider = replace(LINK, name="Returns & Orders")
    assert chosen(LINK, wider) == "it"
    assert not chosen(LINK, wider, effect=Effect.WRITE)
    assert not chosen(LINK, replace(wider, href="/returns"))
    assert not chosen(LINK, replace(wider, traits=("wired",)))
    assert not chosen(replace(LINK, href="/list?row=3"), replace(wider, href="/list?row=3"))


@pytest.mark.parametrize("label", ["Delete orders", "Approve orders", "No orders", "Orders 2024", "Invoices"])
def test_an_address_does_not_vouch_for_a_label_that_acts_or_says_otherwise(label):
    assert not chosen(LINK, replace(LINK, name=label))


def test_of_two_links_to_the_recorded_address_the_one_in_its_place_is_taken():
    in_the_footer = replace(LINK, handle="twin", **ELSEWHERE)
    assert chosen(LINK, in_the_footer, replace(LINK, name="Order history")) == "it"


def test_an_id_vouches_for_added_words_only_on_a_control_that_read():
    button = replace(LINK, role="button", name="Language", href="", html_id="language")
    longer = replace(button, name="Language menu")
    assert chosen(button, longer) == "it"
    assert not chosen(button, longer, effect=Effect.WRITE)
    assert not chosen(button, replace(longer, html_id="other"))
    assert not chosen(replace(button, role="heading"), replace(longer, role="heading"))


@pytest.mark.parametrize(
    ("field", "hint", "is_followed"),
    [("q", "Search", True), ("q", "", False), ("f2", "Search", False), ("f[]", "Search", False)],
)
def test_a_field_that_only_a_placeholder_labelled_is_known_by_its_name_in_the_form(field, hint, is_followed):
    box = replace(LINK, role="textbox", name="Search", href="", field=field, hint=hint)
    assert bool(chosen(box, replace(box, name="What do you need?", hint="What do you need?"))) is is_followed


def test_an_item_of_a_list_may_become_a_link_but_a_link_no_plain_item():
    item = replace(LINK, role="listitem", tag="li", href="")
    assert chosen(item, LINK) == "it"
    assert not chosen(LINK, item)
