"""A flow typed by hand means the same in any spelling of its fixed words."""

import pytest

from refrain.errors import RefrainError
from refrain.flow.reader import read_flow
from refrain.flow.seal import digest


def flow_with(step):
    return read_flow(f'<flow format="1"><open url="https://shop.example/"/>{step}</flow>'.encode(), "job.xml")


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (
            '<click name="North" button="Right" modifiers="Shift + Control"/>',
            '<click name="North" button="right" modifiers="ctrl,shift"/>',
        ),
        ('<click name="North" modifiers="shift,ctrl,shift"/>', '<click name="North" modifiers="ctrl,shift"/>'),
        (
            '<click name="Pay" effect="Irreversible" optional="TRUE" timeout=" 4S"/>',
            '<click name="Pay" effect="irreversible" optional="true" timeout="4s"/>',
        ),
        (
            '<click name="Save"><expect request="POST /Orders" status="3XX"/></click>',
            '<click name="Save"><expect request="POST /Orders" status="3xx"/></click>',
        ),
        (
            '<expect text="Busy" gone="True" optional="True" on="Browser"/>',
            '<expect text="Busy" gone="true" optional="true" on="browser"/>',
        ),
    ],
)
def test_another_spelling_gives_the_same_flow(typed, clean):
    assert flow_with(typed) == flow_with(clean)
    assert digest(flow_with(typed)) == digest(flow_with(clean))


def test_names_and_values_keep_their_letter_case():
    step = flow_with('<fill name="Right" value="TRUE" optional="TRUE"/>').body[1]
    assert (step.target.name, step.values, step.optional) == ("Right", ("TRUE",), True)


@pytest.mark.parametrize("attribute", ['button="Rite"', 'modifiers="ctrl+hyper"', 'modifiers=""', 'optional="Yes"'])
def test_an_unknown_word_is_quoted_as_it_was_typed(attribute):
    with pytest.raises(RefrainError) as refused:
        flow_with(f'<click name="North" {attribute}/>')
    assert f"{attribute} is not valid" in refused.value.message
