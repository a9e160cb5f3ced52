"""An input shares its round trip with the look after it. Neither may get ahead of the other, or outlast its step."""

import asyncio

import pytest

from refrain.surfaces.protocol import Gesture, Selector

PAGE = """<label>Name <input id=f></label><button id=s>Save</button><p id=e role=alert class=error></p>
<script>function work(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }; %s</script>"""
SAVE = '<fill role="textbox" name="Name" value="Ada"/><click role="button" name="Save"/>'


def test_a_release_is_guarded_after_a_slow_last_check(inline, site):
    moves = "s.onfocus = () => setTimeout(() => { work(150); s.style.marginLeft = '300px' })"
    site.serve(PAGE % f"{moves}; s.onclick = () => tell(f.value)")
    inline.write(site.url, SAVE)
    inline.replay()
    assert site.told == ["Ada"]


@pytest.mark.parametrize("event", ["mousedown", "click"])
def test_a_click_that_is_called_off_stays_so(inline, site, event):
    site.serve(PAGE % f"s.on{event} = () => {{ tell('begun'); work(1000); confirm('Sure?') }}")
    inline.open(site.url)
    surface = inline.live.session.current.surface

    async def call_off():
        [button] = (await surface.look_up(Selector("", css="#s"), "click")).elements
        click = asyncio.ensure_future(
            surface.deliver(Gesture("click", button, last_check=lambda: surface.state(button)))
        )
        await asyncio.to_thread(site.await_told)
        click.cancel()
        await asyncio.wait([click])
        return click.cancelled()

    assert inline.wait(call_off())
