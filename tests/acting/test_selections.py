def test_two_choices_in_a_multi_select_stay_two_until_they_are_saved(inline, site):
    site.serve("""<label>Tags <select id=t multiple><option>a<option>b<option selected>c<option>d</select></label>
    <button onclick="tell([...t.selectedOptions].map(each => each.value))">Save</button>""")
    a, b, d = (("select", "#t", label) for label in "abd")
    save = ("click", "text=Save")
    inline.record(site.url, a, b, save, d, save, a, (*b, "--clear"), save)
    inline.replay()
    assert site.told == ["a,b", "d", "b"] * 2


def test_an_option_that_was_chosen_stays_and_typing_replaces_what_was_selected(inline, site):
    site.serve("""<div role=listbox aria-label=Tags onclick="event.target.ariaSelected = event.target.ariaSelected != 'true'">
    <p role=option aria-selected=true>red<p role=option>blue</div><input id=f value=old>
    <button onclick="tell([...document.querySelectorAll('[aria-selected=true]')].map(each => each.innerText) + ' ' + f.value)">Save</button>""")
    keys = ("click", "#f"), ("press", "Meta+a"), ("type", "#f", "new")
    inline.record(site.url, ("select", "label=Tags", "red", "blue", "blue"), *keys, ("click", "text=Save"))
    inline.replay()
    assert site.told == ["red,blue new"] * 2
