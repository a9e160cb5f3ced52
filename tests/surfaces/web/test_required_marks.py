"""The red star of a required field is no error, and a validator's star is one."""

from tests.support.site import redirect

STAR = "<b class=text-danger>*</b>"
FORM = f"""<form method=post action=/save><div><label for=n>Name {STAR}</label><input id=n name=n value=Ann></div>
<div><label>City {STAR}<input name=c value=Oslo></label></div><div><span>Zip {STAR}</span><input name=z value=1>%s</div>
<button>Save</button></form>"""


def test_a_saved_form_that_comes_back_with_its_red_stars_is_not_taken_for_rejected(inline, site):
    site.serve({"/": FORM % "", "/edit": FORM % "", "POST /save": redirect("/edit")})
    assert "error:" not in inline.open(site.url).out
    assert "error:" not in inline.browser("click", "text=Save").out


def test_a_star_after_a_field_still_marks_it_as_invalid(inline, site):
    site.serve({"/": FORM % "", "POST /save": FORM % STAR})
    inline.open(site.url)
    assert "marked as invalid" in inline.fails("click", "text=Save")["message"]
