"""`screenshot` as a step of a flow."""

from pathlib import Path

import pytest


def height_of(path):
    return int.from_bytes(path.read_bytes()[20:24])


def test_a_screenshot_with_a_path_is_recorded_and_replayed_with_secrets_hidden(inline, site):
    site.serve(
        "<h1>Order</h1><label>Code <input id=code style='caret-color: #0000'></label><div style='height: 2000px'></div>"
    )
    inline.env["REFRAIN_SECRET_CODE"] = "canary-one"
    inline.open(site.url, "--secret", "code", order="A-1042")
    inline.browser("fill", "#code", "{{ code }}")
    look = inline.browser("screenshot")
    assert Path(look.out.strip()).exists() and "not a step of the flow" in look.err
    assert inline.browser("screenshot", "shots/A-1042.png", "--full").out == f"{inline.folder}/shots/A-1042.png\n"
    flow = inline.close()
    assert flow.count("<screenshot") == 1 and '<screenshot path="shots/{{ order }}.png" full="true"/>' in flow

    inline.env["REFRAIN_SECRET_CODE"] = "canary-two"
    shots = inline.folder / "shots"
    assert inline.replay("--json", order="../B").data["files"] == [str(shots / ".._B.png")]
    assert height_of(shots / ".._B.png") > 2000
    assert (shots / ".._B.png").read_bytes() == (shots / "A-1042.png").read_bytes()


def test_a_dry_run_saves_none_and_no_row_replaces_anothers(inline, site):
    inline.write(site.url + "/?{{ who }}", '<screenshot path="page.png"/>', '<param name="who"/>')
    inline.replay("--dry-run", who="Ada")
    assert not (inline.folder / "page.png").exists()
    inline.put("rows.csv", "who\nAda\nKay\n")
    assert "page.png" in (ran := inline.replay("--rows", "rows.csv", ok=False)).said and ran.status


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ('<screenshot path="page.jpg"/>', "End it in .png"),
        ('<open command="mousepad"/><screenshot path="a.png" full="true" on="desktop"/>', 'has no "full"'),
    ],
)
def test_a_picture_that_cannot_be_taken_is_refused_before_the_first_step(cli, steps, said):
    cli.write("http://shop.example/", steps)
    assert said in cli.replay(ok=False).said
