import random

import pytest

from refrain.acting.widgets import options
from refrain.errors import Code
from refrain.lexicon import Lexicon, shipped_languages
from refrain.surfaces.choices import Choices, Option
from refrain.surfaces.protocol import NotActionable
from refrain.targeting.element import Element

LEXICON = Lexicon(shipped_languages())


def meant(label, *offered, details=True):
    offered = [Option(each, Element(handle=each)) if isinstance(each, str) else each for each in offered]
    return [
        each.label for each in options.exact(label, offered) or options.loose(label, offered, LEXICON, details=details)
    ]


@pytest.mark.parametrize(
    ("label", "offered", "found"),
    [
        ("Acme Corp", ["Acme Corp Europe", "Acme Corp", "Acme Corp (old)"], ["Acme Corp"]),
        ("Acme", ["Acme Corp", "Acme, Inc.", 'Create "Acme"'], []),
        ("it", ["IT", "it"], ["it"]),
        ("ＡＣＭＥ  corp", ["Acme Corp"], ["Acme Corp"]),
        ("Open (3)", ["Open (12)", "Opened (3)"], ["Open (12)"]),
        ("Kay Lee", ["Kay Lee <kay@example.com>", "Kay Leeds"], ["Kay Lee <kay@example.com>"]),
        ("Kay", [Option("Kay Sales", first_line="Kay"), "Kayla"], ["Kay Sales"]),
        ("Delta", ["Delta (closed)", "Delta [do not use]", "Delta (EU, inaktiv)"], []),
        ("Delta", ["Delta (closed on 3 May by the board)", Option("Delta Archived", first_line="Delta")], []),
        ("Delta (closed)", ["Delta (closed)"], ["Delta (closed)"]),
        ("New York", ["New York (NY)"], ["New York (NY)"]),
        ("Kay", ["Kay <kay@new.example.no>"], ["Kay <kay@new.example.no>"]),
        ("no", [Option("Norway", value="no"), "Nothing"], ["Norway"]),
    ],
)
def test_which_option_a_label_means(label, offered, found):
    assert meant(label, *offered) == found


def test_a_label_never_means_an_option_that_only_holds_its_words():
    chance = random.Random(16)
    for _ in range(300):
        offered = {
            " ".join(chance.choices(["Acme", "Corp", "1", "12", "北京"], k=chance.randint(1, 3))) for _ in range(8)
        }
        label = offered.pop()
        assert meant(label, *offered) == [] and meant(label, *offered, label) == [label]
        assert not options.is_shown(label, Option(label), offered, {*offered, label})


def test_details_that_are_not_known_as_the_way_of_a_list_make_another_option():
    assert meant("Delta", "Delta (EU)", details=False) == []
    assert options.all_have_details(["Delta (EU)", "Kay Sales"], two_lined=["Kay Sales"])
    assert not options.all_have_details(["Delta (EU)", "Acme"]) and not options.all_have_details(["Delta (EU)"])


@pytest.mark.parametrize(
    ("held", "number"), [(("3 selected",), 3), (("red", "+2"), 3), (("red", "blue"), 0), (("Tier 2 desk",), 0)]
)
def test_a_count_tells_of_values_that_cannot_be_read(held, number):
    assert options.number_held(Choices(Element(), held=held, multiple=True), {"red", "blue", "Tier 2 desk"}) == number


def test_twins_and_disabled_options_are_refused():
    one, other = (Option("Kay", Element(handle=handle)) for handle in "ab")
    assert options.the_one("Kay", [Option("Kay", disabled=True), one]) == one
    with pytest.raises(NotActionable, match="is disabled"):
        options.the_one("Kay", [Option("Kay", disabled=True)])
    with pytest.raises(NotActionable) as refused:
        options.the_one("Kay", [one, other])
    assert refused.value.code is Code.AMBIGUOUS_TARGET


@pytest.mark.parametrize(
    ("seen", "values"),
    [
        ({"held": ("red, blue",)}, ["red", "blue"]),
        ({"held": ("Acme, Inc.",)}, ["Acme, Inc."]),
        ({"held": ("red", "+ 1 ..."), "marked": ("red", "blue")}, ["red", "blue"]),
        ({"held": ("2 selected",), "marked": ("red", "blue"), "multiple": True}, ["red", "blue"]),
        ({"held": ("+47",), "marked": ("blue",)}, ["+47"]),
        ({"held": (), "marked": ("blue",), "multiple": True}, []),  # it is only lit
        ({"held": ("green",), "marked": ("blue",), "multiple": True, "chip_count": 1}, ["green"]),
    ],
)
def test_what_a_select_holds(seen, values):
    assert options.values_of(Choices(Element(), **seen), {"red", "blue", "Acme", "Inc.", "Acme, Inc."}) == values
