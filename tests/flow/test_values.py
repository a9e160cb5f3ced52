import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.errors import RefrainError
from refrain.flow import template
from refrain.flow.pattern import Pattern, escape_stars

texts = st.text(st.sampled_from("{}%#'\"\\* ab\n"), max_size=12) | st.text(max_size=8)


@given(texts, texts, texts)
def test_typed_text_stays_text_and_values_are_rendered_once(before, value, after):
    written = template.join([before, template.Expression("x"), after])
    assert template.render(written, {"x": value}) == before + value + after
    assert template.render(template.escape(before), {}) == before


def test_on_the_command_line_only_declared_names_are_references():
    written = template.from_command_line("{{order}} {{ other }} {{ 7*7 }} {% if %} {#", ["order"])
    assert template.render(written, {"order": "A"}) == "A {{ other }} {{ 7*7 }} {% if %} {#"


def test_expressions_are_jinja():
    values = {"name": "ada", "note": "Your code is 4821."}
    assert template.render("{{ name | upper }} {{ note | between('code is ', '.') }}", values) == "ADA 4821"


@pytest.mark.parametrize(
    "source", ["x.__class__", "x.nothing", "x * 99999999999", "9 ** 9 ** 9", "range(9)", "x | between('no')"]
)
def test_expressions_are_sandboxed_and_strict(source):
    with pytest.raises(RefrainError, match="has no value"):
        template.render("{{ " + source + " }}", {"x": "text"})


def test_values_in_an_address_are_encoded_unless_they_start_it():
    values = {"q": "a&b /c#", "base": "http://x/app", "folder": "a b/c"}
    assert (
        template.render_url("{{ base }}/{{ folder | safe }}?q={{ q }}", values)
        == "http://x/app/a%20b/c?q=a%26b%20%2Fc%23"
    )


@given(texts)
def test_a_value_cannot_end_a_string_in_a_script_or_leave_a_folder(value):
    assert not set(template.render_script("{{ x }}", {"x": value})[1:-1]) & set("\"'`\n$")
    assert "/" not in template.file_name(value) and template.file_name(value).strip(". ")


@given(texts.filter(str.strip))
def test_a_star_is_a_star_when_escaped_or_from_a_value(text):
    for pattern in (Pattern.render(template.escape(escape_stars(text)), {}), Pattern.render("{{ x }}", {"x": text})):
        assert pattern.is_all_of(text) and not pattern.is_all_of(text + "z")


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        ("Saved", "All  SAVED.", True),
        ("Saved", "Unsaved changes", False),
        ("Refunded A-104", "Refunded A-1042", False),
        ("Order * shipped", "Order 7 was shipped", True),
        ("Order * shipped", "Order 7\nNothing shipped", False),
        ("已保存", "订单已保存。", True),
    ],
)
def test_text_is_found_as_whole_words(pattern, text, found):
    assert Pattern.render(pattern, {}).is_in(text) is found


@pytest.mark.parametrize(
    ("pattern", "url", "matches"),
    [
        ("/admin/", "http://x/admin?page=2#top", True),
        ("/admin/", "http://x/admin/login/", False),
        ("/orders/*/refund", "http://x/orders/12/refund", True),
        ("/find?q={{ v }}", "http://x/find?q=Beta+Two", True),
        ("/find?q={{ v }}", "http://x/find?q=Gamma", False),
        ("/projects/{{ v }}", "http://x/projects/beta-two/", True),
        ("dashboard", "http://x/app/dashboard/1", True),
        ("http://y/a", "http://x/a", False),
        ("/#/login/", "http://x/#/login/?next=/", True),
        ("/#/login/", "http://x/#/home/?next=/login/", False),
        ("/#/find?q={{ v }}", "http://x/?lang=en#/find?q=Beta%20Two", True),
        ("/#/find?q={{ v }}", "http://x/#/find?q=Gamma", False),
    ],
)
def test_addresses(pattern, url, matches):
    assert Pattern.render(pattern, {"v": "Beta Two"}).matches_url(url) is matches


def test_a_declared_name_can_be_typed_in_its_braces():
    written = template.from_command_line("Dear {{ '{{' }} name }}, from {{name}}", ["name"])
    assert template.render(written, {"name": "Ada"}) == "Dear {{ name }}, from Ada"
