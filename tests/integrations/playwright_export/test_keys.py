"""An exported script presses keys and sets controls as a replay does."""

from tests.support.shell import FLOW

PAGE = """<input id=f aria-label=Text value="one two"><input type=checkbox id=box aria-label=All>
<select id=s aria-label=Room><option hidden value=gone>Other<option selected>-<option value=here>Other</select>
<button onclick="tell([f.value, box.indeterminate || box.checked, s.value, event.ctrlKey])">Show</button>
<script>box.indeterminate = true</script>"""
STEPS = """<press name="Text" key="{{ chord }}"/><press key="x"/><press key="Meta+ArrowLeft"/><press key="y"/>
<uncheck name="All"/><select name="Room" value="Other"/>
<click name="Show" modifiers="meta"><expect request="POST /told"/></click>"""


def test_a_script_and_a_replay_agree(inline, site):
    site.serve(PAGE)
    inline.write(site.url, STEPS, '<param name="chord" default="Meta+a"/>')
    inline.replay()
    inline.refrain("export", FLOW, "--out", "job.py")
    ran = inline.python("job.py")
    assert site.told == ["yx,false,here,true"] * 2, ran.said
