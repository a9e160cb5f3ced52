def test_two_choices_in_a_multi_select_stay_two_until_they_are_saved(inline, site):
    site.serve("""<label>Tags <select id=t multiple><option>a<option>b<option selected>c<option>d</select></label>
    <button onclick="tell([...t.selectedOptions].map(each => each.value))">Save</button>""")
    a, b, d = (("select", "#t", label) for label in "abd")
    save = ("click", "text=Save")
    inline.record(site.url, a, b, save, d, save, a, (*b, "--clear"), save)
    inline.replay()
    assert site.told == ["a,b", "d", "b"] * 2
