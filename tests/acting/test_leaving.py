"""Pages that save a field, or show its button, only as it is left."""

from tests.support.site import Answer

FORM = """<label>Title <input id=title></label> <label>Note <input id=note></label>
<label>City <input id=city onchange="save.hidden = false"></label><button id=save hidden onclick="tell(city.value)">Save</button>
<script>title.onchange = note.onblur = ({target}) => tell(target.value)</script>"""


def test_the_last_field_is_saved_before_its_page_is_left(inline, site):
    site.serve(FORM)
    steps = [("fill", "label=Title", "Spring"), ("goto", site.url + "/?2"), ("fill", "label=Title", "Summer")]
    inline.record(site.url, *steps, ("fill", "label=Note", "Urgent"), first="Spring", second="Summer", note="Urgent")
    assert site.told == ["Spring", "Summer", "Urgent"]
    inline.replay("--dry-run", first="Autumn", second="Winter", note="Later")
    inline.replay(first="Autumn", second="Winter", note="Later")
    assert site.told[3:] == ["Autumn", "Winter", "Later"]


def test_a_button_that_comes_once_the_field_is_left_is_found(inline, site):
    site.serve(FORM)
    inline.record(site.url, ("fill", "label=City", "Oslo"), ("click", "text=Save"), city="Oslo")
    inline.replay(city="Bern")
    assert site.told == ["Oslo", "Bern"]


def test_a_write_that_is_refused_as_the_field_is_left_fails_its_step(inline, site):
    site.serve({"/": FORM, "POST /told": Answer(status=422)})
    inline.open(site.url)
    inline.browser("fill", "label=Note", "Spring")
    assert "422" in inline.fails("close")["message"]
    assert "last step was refused" in inline.browser("close").said
    steps = f'<open url="{site.url}"/><fill role="textbox" name="Note" value="Summer"/>'
    (inline.folder / "flow.xml").write_text(f'<flow format="2" name="note">{steps}</flow>')
    assert "blocked POST /told" in inline.replay("--dry-run").said
    refused = inline.replay(ok=False)
    assert refused.status and "step 2" in refused.said and "422" in refused.said
    assert site.told == ["Spring", "Summer"]
