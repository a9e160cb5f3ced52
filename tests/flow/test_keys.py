"""A key does the same on macOS as elsewhere."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.flow.keys import key_name, keys_to_hold, presses_for


@pytest.mark.parametrize(
    ("mac", "other"),
    [
        ("Meta+a", "Control+a"),
        ("Meta+Enter", "Control+Enter"),
        ("Shift+Meta+z", "Shift+Control+z"),
        ("Meta++", "Control++"),
        ("Shift+Meta+ArrowLeft", "Shift+Home"),
        ("Meta+ArrowDown", "Control+End"),
        ("Alt+Backspace", "Control+Backspace"),
        ("Control+Tab", "Control+Tab"),
        ("ControlLeft+c", "ControlLeft+c"),
        ("Control+Meta+k", "Control+Meta+k"),
    ],
)
def test_either_spelling_gives_each_platform_its_own(mac, other):
    for written in map(key_name, (mac, other)):
        assert presses_for(written, on_mac=True, in_text=True) == (mac,)
        assert presses_for(written, on_mac=False, in_text=True) == (other,)


def test_outside_a_text_only_the_command_key_changes():
    assert presses_for("Meta+ArrowLeft", on_mac=False, in_text=False) == ("Control+ArrowLeft",)
    assert presses_for("Alt+ArrowLeft", on_mac=False, in_text=False) == ("Alt+ArrowLeft",)
    assert presses_for("Home", on_mac=True, in_text=False) == ("Home",)


@given(
    st.sets(st.sampled_from(["Shift", "Control"])), st.sampled_from([*"ay+", "Home", "Enter", "Delete"]), st.booleans()
)
def test_keys_of_linux_are_sent_there_as_they_are(modifiers, key, in_text):
    chord = "+".join([*sorted(modifiers, reverse=True), key])
    assert presses_for(chord, on_mac=False, in_text=in_text) == (chord,)


def test_a_click_holds_the_command_key():
    assert keys_to_hold(("Control", "Shift"), on_mac=True) == ("Meta", "Shift")
    assert keys_to_hold(("Meta",), on_mac=False) == ("Control", "Meta")
