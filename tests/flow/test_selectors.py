"""A value in a selector stays text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from refrain.flow.selectors import lift_values, render_selector

VALUES = {"who": "O'Neil", "order": "A-17", "page": "2"}
TEXTS = st.text(st.sampled_from("ab '\"\\[]()|{}=*é王"), min_size=1, max_size=12)


@pytest.mark.parametrize(
    ("kind", "said", "lifted"),
    [
        ("css", "[title='Edit O\\'Neil']", "[title='Edit {{ who }}']"),
        ("css", "#row-A-17 .edit, #row-A-170", "#row-{{ order }} .edit, #row-A-170"),
        ("css", "[data-id=A-17] li:nth-child(2)", "[data-id={{ order }}] li:nth-child(2)"),
        (
            "css",
            '.page-2 h2[data-page="2"][title="2 left"]',
            '.page-{{ page }} h2[data-page="{{ page }}"][title="2 left"]',
        ),
        ("xpath", '//tr[td="O\'Neil"][2]', '//tr[td="{{ who }}"][2]'),
        ("xpath", "//a[.='{{ order }}'][@b='2']", "//a[.='{{ order }}'][@b='2']"),
    ],
)
def test_values_are_lifted_from_strings_and_names_but_not_from_syntax(kind, said, lifted):
    assert lift_values(kind, said, VALUES) == lifted


@given(TEXTS, st.sampled_from(['//a[@n="x {{ v }}"]', "//a[@n='x {{ v }}']", "//a[@n=concat('x ', {{ v }})]"]))
def test_an_xpath_finds_the_value_and_nothing_else(value, written):
    root = etree.Element("root")
    wanted, _ = (etree.SubElement(root, "a", n=name) for name in (f"x {value}", "other"))
    assert root.xpath(render_selector("xpath", written, {"v": value})) == [wanted]


@pytest.mark.parametrize(
    ("kind", "written", "value", "rendered"),
    [
        ("css", '[a="{{ v }}"]', 'x"], *[b\\', '[a="x\\"], *[b\\\\"]'),
        ("css", "[a={{ v }}]", "x y\n", '[a="x y\\00000a "]'),
        ("css", "#{{ v }} a", "7,b", "#\\000037 \\00002c b a"),
        ("css", ".page-{{ v }}", "12", ".page-12"),
        ("css", "li:nth-child({{ v }})", "3", "li:nth-child(3)"),
        ("css", "li:not({{ v }})", "a", 'li:not("a")'),
        ("xpath", "//li[{{ v }}]", "3", "//li[3]"),
        ("xpath", "//li[{{ v }}]", "any", "//li[false()]"),
    ],
)
def test_a_value_is_never_syntax(kind, written, value, rendered):
    assert render_selector(kind, written, {"v": value}) == rendered
