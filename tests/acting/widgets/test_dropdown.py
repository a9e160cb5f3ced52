"""`select`, `check` and `get` on controls that a page draws itself. The server is told what the page would save."""

import json

SELECTS = """<style>.box{position:relative;border:1px solid;width:300px;min-height:24px} .box input{border:0}
.list{position:absolute;background:#fff;width:300px;z-index:1} .list *{cursor:pointer} .list p{margin:0;height:20px}</style>
<label for=firm>Customer</label><select id=firm hidden></select>
<div id=twin class=box role=combobox tabindex=0>Search</div>
<div id=hits class=list hidden><input id=q><div role=listbox id=found></div></div>

<label>City</label><div class=box><input id=city role=combobox readonly aria-controls=stub style="width:100%">
<span id=shown style="position:absolute;inset:0">Choose</span></div>

<label for=tag>Tags</label><div class=box><span id=chips></span><input id=tag role=combobox></div>
<div id=tagList class=list role=listbox hidden></div>

<label for=mode>Mode</label><div class=box onclick="modes.hidden = event.target == mode"><div style="position:absolute;width:1px;
height:1px;overflow:hidden"><input id=mode role=combobox readonly aria-controls=modes></div><span id=way>Road</span></div>
<div id=modes class=list role=listbox hidden onclick="way.innerText = event.target.innerText; hidden = true"><p role=option>Road<p role=option>Rail</div>

<label for=crew>Crew</label><div class=box tabindex=0 onclick="crew.hidden = crews.hidden = false"><span id=picked></span><input id=crew tabindex=-1 hidden></div>
<div style="position:absolute;top:0;height:0;z-index:1"><div id=crews class=list style="top:200px" hidden
  onclick="picked.innerText = event.target.innerText; hidden = crew.hidden = true"><p>Day<p>Night</div></div>

<fieldset><legend>Size</legend><label><input type=radio name=size value=s>Small</label>
<label><input type=radio name=size value=l>Large</label></fieldset>
<label>Unit <input id=unit list=units></label><datalist id=units><option value=kg>Kilogram<option value=t>Tonne</datalist>
<button onclick="tell(JSON.stringify([firm.value, shown.innerText, tags, document.querySelector('[name=size]:checked')?.value, unit.value]))">Save</button>
<div id=cities class=list hidden style="top:110px"><div id=stub role=listbox style="height:0;overflow:hidden"><p role=option>0</div>
<div id=pane style="height:100px;overflow:hidden"><div id=rows style="height:600px;position:relative"></div></div></div>
<script>
twin.onclick = () => { hits.hidden = false; found.innerHTML = 'Type two letters'; q.focus() };
let wait; q.oninput = () => { clearTimeout(wait); found.innerHTML = 'Searching'; wait = setTimeout(() => fetch('/').then(() =>
  found.innerHTML = ['Acme Corp Europe', 'Acme Corp', 'Acme Old'].filter(each => q.value.length > 1 && each.includes(q.value))
    .map(each => `<p role=option aria-disabled=${each == 'Acme Old'}>${each}`).join('') || 'No results'), 30) };
found.onclick = e => { firm.innerHTML = `<option>${twin.innerText = e.target.innerText}`; hits.hidden = true };
q.onkeydown = e => { if (e.key == 'Escape') hits.hidden = true };

shown.onclick = () => { cities.hidden = !cities.hidden; pane.onscroll() };
pane.onscroll = () => rows.innerHTML = [0, 1, 2, 3, 4, 5].map(n => n + Math.floor(pane.scrollTop / 20)).filter(n => n < 30)
  .map(n => `<p style="position:absolute;top:${n * 20}px">Town ${n}`).join('');
rows.onclick = e => { shown.innerText = e.target.innerText; cities.hidden = true };

let tags = ['green'];
const draw = () => { chips.innerHTML = tags.map(each => `<span>${each}<button aria-label="Remove" value=${each}>×</button></span>`).join('');
  tagList.innerHTML = tags.length > 1 ? 'Two at most' : ['red', 'blue', 'green'].filter(each => !tags.includes(each) && each.includes(tag.value)).map(each => `<p role=option>${each}`).join('') };
tag.onclick = () => tagList.hidden = false; tag.onblur = () => tagList.hidden = true; tag.oninput = draw; draw();
tagList.onmousedown = e => e.preventDefault(); tagList.onclick = e => { tags.push(e.target.innerText); tag.value = ''; draw() };
chips.onclick = e => { tags = tags.filter(each => each != e.target.value); draw() };
</script>"""

TOKENS = """<style>.box{border:1px solid;width:300px} .box input{border:0}
[role=listbox][id]{position:absolute;background:#fff} p{margin:0}</style>
<label for=tag>Tags</label><div class=box><span id=tokens role=listbox style="position:static"></span><input id=tag role=combobox></div>
<div id=hits role=listbox hidden></div>
<label for=zone>Zones</label><div class=box><select id=codes multiple hidden><option value=North selected></select>
<div onclick="zones.hidden = false"><span id=chosen>North</span><input id=zone role=combobox readonly aria-controls=zones></div></div>
<div id=zones role=listbox hidden><p role=option>North<p role=option>South</div>
<label for=firm>Firm</label><div class=box><input id=firm role=combobox readonly value=Acme aria-controls=firms
  onclick="firms.hidden = false; fetch('/', {method: 'POST'})"></div>
<div id=firms role=listbox hidden onclick="hidden = true"><p role=option>Acme<p role=option>Birch</div>
<button onclick="tell([tags, codes.value, firm.value].join(' '))">Save</button>
<script>
let tags = ['Red'];
const draw = () => { tokens.replaceChildren(...tags.map(each => {
  const token = document.createElement('span'), cross = document.createElement('span');
  token.attachShadow({mode: 'open'}).innerHTML = `<span role=option>${each} </span>`;
  cross.attachShadow({mode: 'open'}).innerHTML = '<svg aria-label=Remove width=12 height=12></svg>';
  cross.onclick = () => { tags = tags.filter(other => other != each); draw() };
  token.shadowRoot.firstChild.append(cross); return token })) };
tag.oninput = () => { hits.hidden = false; hits.innerHTML = `<p role=option>${tag.value}` }; draw();
hits.onclick = e => { tags.push(e.target.innerText); tag.value = ''; hits.hidden = true; draw() };
zones.onclick = e => { const now = chosen.innerText = e.target.innerText;
  codes.innerHTML = `<option value=${now} selected>`; zones.hidden = true };
</script>"""

COVERED = """<label for=a>Urgent</label><div style="cursor:pointer;width:40px" onclick="event.preventDefault();
  tell(a.ariaChecked = a.ariaChecked != 'true')"><input id=a type=checkbox role=switch aria-checked=false style="width:0;height:0;opacity:0">o</div>
<p><span style="cursor:pointer" onclick="tell(b.checked = !b.checked)"><input id=b type=checkbox hidden>[ ]</span></p>
<svg height=40><g onclick="tell('node')"><rect width=90 height=40 fill=#ddd /><text y=20 pointer-events=none>Inject</text></g></svg>
<div style="position:relative;width:60px"><input type=checkbox onclick="tell('menu')" style="position:absolute;width:100%;height:100%;margin:0;opacity:0"><b>Tools</b></div>
<div style="position:relative"><button onclick="tell('next')">Next</button><div onclick="tell('mask')" style="position:absolute;inset:0"></div></div>
<select id=unused hidden><option>Mail<option>Fax</select><button onclick="tell('sent')">Send</button>"""


def test_drawn_selects_end_with_the_values_given(inline, site):
    site.serve(SELECTS)
    choices = {"Customer": ["Acme Corp Europe"], "City": ["Town 2"], "Tags": ["red", "blue"], "Size": ["Large"]}
    choices |= {"Mode": ["Rail"], "Crew": ["Night"]}
    steps = [("select", f"label={label}", *values) for label, values in (choices | {"Unit": ["Tonne"]}).items()]
    reads = [("get", "value", f"label={label}", "--into", label.lower()) for label in choices]
    steps.insert(1, ("click", "#shown"))  # its list has no roles, and is open by the time of its `select`
    inline.record(site.url, *steps, *reads, ("click", "text=Save"), firm="Acme Corp Europe", town="Town 2")
    outputs = json.loads(inline.replay("--json", firm="Acme Corp", town="Town 21").out)["data"]["outputs"]
    assert outputs.pop("crew") == "Night"
    assert outputs == {"customer": "Acme Corp", "city": "Town 21", "tags": "red, blue", "size": "Large", "mode": "Rail"}
    assert json.loads(site.told[-1]) == ["Acme Corp", "Town 21", ["red", "blue"], "l", "t"]


def test_an_option_that_cannot_be_chosen_changes_nothing_and_leaves_no_list_open(inline, site):
    site.serve(SELECTS)
    inline.open(site.url)
    assert '"Acme Old" is disabled' in inline.fails("select", "label=Customer", "Acme Old")["message"]
    error = inline.fails("select", "label=Tags", "red", "pink")
    assert 'no option "pink" (it has "red", "blue"' in error["message"] and error["delivered"] == "yes"
    assert "option" not in inline.browser("snapshot").out.replace("options:", "")
    inline.browser("click", "text=Save")
    assert json.loads(site.told[-1]) == ["", "Choose", ["green"], None, ""]
    for option in ("role=option[name='Acme Corp']", "text=Acme Corp"):
        inline.browser("fill", "label=Customer", "Acme Corp")
        assert "no click is needed" in inline.browser("click", option).said


def test_a_select_never_passes_with_another_value_than_the_one_given(inline, site):
    site.serve(TOKENS)
    inline.open(site.url)
    inline.browser("select", "label=Tags", "Green")
    inline.browser("select", "label=Zones", "South")
    assert 'it shows "Acme"' in inline.fails("select", "label=Firm", "Birch")["message"]
    inline.browser("click", "text=Save")
    assert site.told[-1] == "Green South Acme"


def test_only_what_belongs_to_a_control_may_lie_over_it(inline, site):
    site.serve(COVERED)
    inline.open(site.url)
    for step in (*[("check", "label=Urgent")] * 2, ("check", "#b"), ("click", "text=Inject"), ("click", "text=Tools")):
        inline.browser(*step)
    assert "covered" in inline.fails("click", "text=Next", "--timeout", "200ms")["message"]
    assert "hidden" in inline.fails("select", "#unused", "Fax", "--timeout", "200ms")["message"]
    assert site.told == ["true", "true", "node", "menu"]
