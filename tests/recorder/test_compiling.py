"""A messy recording becomes a clean flow."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.flow import template
from refrain.flow.generalise import Generaliser
from refrain.flow.parameterise import Parameteriser
from refrain.flow.pattern import Pattern
from tests.support.scenario import button

PAGES = {
    "/": """<h1>Home</h1><a href=/help>Help</a> <a href=/gone>Old</a> <a href=/cart/add>Add to cart</a> <a href=/form>New</a>
        <div id=b style="position:fixed;bottom:0">We use cookies <button onclick="b.remove()">Accept</button></div>""",
    "/help": "<h1>Help</h1>",
    "/cart/add": "<h1>Cart</h1>",
    "/form": """<h1>New item</h1><dl><dt>Next number<dd>N-4471</dl><form onsubmit="tell([...new FormData(this).values()]).then(() =>
        done.innerText = `Saved ${this.name.value} as #${Date.now()} on ${new Date().toDateString().slice(4)}`); return false">
        <label>Name <input name=name></label><label>Number <input name=number></label><label>Count <input name=count></label>
        <label>Memo <input name=memo></label><label><input type=checkbox name=rush> Rush</label><button>Save</button></form>
        <button onclick="confirm('Start over?') && location.reload()">Restart</button><p role=status id=done></p>""",
}


def test_a_messy_session(inline, site):
    site.serve(PAGES)
    inline.open(site.url, name="Blue mug", count="1", spare="never used")
    inline.browser("click", "text=Accept")
    for link, works in (("Help", True), ("Old", False), ("Add to cart", True)):
        assert (inline.browser("click", f"text={link}", ok=False).status == 0) is works
        inline.browser("back")
    inline.fails("click", "#nothing", "--timeout", "100ms")
    for step in [
        ("snapshot",), ("scroll", "down"), ("get", "text", "h1"), ("goal", "Add the item"), ("click", "text=New"), ("goto", "/form"),
        ("click", "label=Name"), ("fill", "label=Name", "Blue mgu"), ("get", "text", "dd"), ("fill", "label=Number", "N-4471"),
        ("fill", "label=Name", "Blue mug"), ("fill", "label=Count", "1"), ("type", "label=Memo", "1 of {{ x }}"), ("press", "!"),
        ("press", "z"), ("press", "Backspace"), ("check", "label=Rush"), ("undo",), ("click", "text=Restart"), ("dialog", "dismiss"),
        ("click", "text=Save"),
    ]:  # fmt: skip
        inline.browser(*step)
    top = inline.close().replace(site.url, "")
    assert '"spare" takes only its recorded value' in inline.transcript[-1]
    assert [line.strip() for line in top.splitlines()[1:]] == [
        '<param name="name" example="Blue mug"/>',
        '<param name="count" example="1"/>',
        '<param name="spare" choices="never used" default="never used" description="No step has the value of --set spare. '
        "Write {{ spare }} where it belongs. Then remove this parameter's choices.\"/>",
        '<open url=""/>',
        '<click role="button" name="Accept" optional="true"/>',
        '<click role="link" name="Add to cart">',
        '<expect url="/cart/add"/>',
        "</click>",
        "<back>",
        '<expect url="/"/>',
        "</back>",
        '<goal name="Add the item">',
        '<click role="link" name="New">',
        '<expect url="/form"/>',
        "</click>",
        '<get role="definition" near="Next number" into="next_number"/>',
        '<fill role="textbox" name="Number" value="{{ next_number }}"/>',
        '<fill role="textbox" name="Name" value="{{ name }}"/>',
        '<fill role="textbox" name="Count" value="{{ count }}"/>',
        """<type role="textbox" name="Memo" value="1 of {{ '{{' }} x }}!" clear="true"/>""",
        '<click role="button" name="Save" effect="write">',
        '<expect request="POST /told" status="2xx"/>',
        '<expect text="Saved {{ name }} as #* on *"/>',
        "</click>",
        "</goal>",
    ]
    site.serve(PAGES | {"/form": PAGES["/form"].replace("N-4471", "N-5000")})
    inline.replay(name="Jug", count="25")
    assert site.told == ["Jug,N-5000,25,1 of {{ x }}!"]


def test_a_row_is_not_named_by_what_the_job_changes_or_by_a_chance_value(inline, site):
    def page(*rows):
        return (
            "<table><tr><th>#<th>Seen<th>Due<th>Item<th>Boxes<th>"
            + "".join(
                f"<tr><td>{n}<td>{n} min ago<td>2027-01-0{n}<td>{item}<td>{boxes}<td>{button('Edit', item, f'id={item}')}"
                for n, (item, boxes) in enumerate(rows, 1)
            )
            + "</table><input aria-label=Boxes>"
        )

    site.serve(page(("Nut", 3), ("Bolt", 5)))
    assert 'row="Bolt"' in inline.record(site.url, ("click", "#Bolt"), ("fill", "input", "5"), boxes="5")
    site.serve(page(("Bolt", 5), ("Nut", 3)))
    inline.replay(boxes="3")
    assert site.told == ["Bolt"]


def test_two_parameters_with_one_value_are_never_guessed_at(inline, site):
    site.serve("<label>Width <input id=w></label><label>Other <input id=o></label>")
    inline.open(site.url, height="10", width="10")
    inline.browser("fill", "#w", "10")
    assert "not clear" in inline.fails("fill", "#o", "10")["message"]
    inline.browser("fill", "#o", "{{ height }}")
    top = inline.close()
    assert 'name="Width" value="{{ width }}"' in top and 'name="Other" value="{{ height }}"' in top


def test_setting_a_password_is_the_job_and_not_a_sign_in(inline, site):
    site.serve(
        "<h1>Add user</h1><form onsubmit='tell(1); return false'><input type=password name=pw><button>Save</button></form>"
    )
    top = inline.record(site.url, ("fill", "input", "canary-1"), ("click", "button"))
    assert "<setup" not in top and 'effect="write"' in top


@pytest.mark.parametrize(
    ("url", "lifted"),
    [
        ("http://shop.example/find?q=nuts+%26+bolts&page=1", "http://shop.example/find?q={{ query }}&page=1"),
        ("http://x/shop/1/nuts%20%26%20bolts?n=1", "http://x/{{ word }}/1/{{ query }}?n={{ n }}"),
        ("http://x/shopping/a/b/edit", "http://x/shopping/{{ folder | safe }}/edit"),
    ],
)
def test_values_are_lifted_out_of_addresses(url, lifted):
    assert Parameteriser({"query": "nuts & bolts", "n": "1", "word": "shop", "folder": "a/b"}).url(url) == lifted


def test_values_are_lifted_where_they_are_meant_and_not_where_they_coincide():
    parameteriser = Parameteriser({"id": "12", "qty": "1000", "role": "admin"})
    assert parameteriser.url("http://x/admin/tickets/12/", ["admin"]) == "http://x/admin/tickets/{{ id }}/"
    assert parameteriser.text("1000.50 for 1000 of 12") == "1000.50 for {{ qty }} of 12"


@given(st.text("ab {}1", max_size=14), st.text("ab {1", min_size=1, max_size=5))
def test_lifting_never_changes_what_is_typed(text, value):
    assert template.render(Parameteriser({"v": value}).text(template.escape(text)), {"v": value}) == text


@pytest.mark.parametrize(
    ("recorded", "later", "never"),
    [
        ("Order 1042 for Ann was created on 3 May 2026 at 9:05 am.", "Order 7 for Bo was created on 14 June 2027 at 11:40 pm.", "Order 7 for Ann was created."),
        ("Deleted 1 entry.", "Deleted 12 entries.", "Kept 12 entries."),
        ("Saved as ann (ref 9f8e7d6c).", "Saved as bo (ref 00aa11bb).", "Not stored."),
        ("Paid $1,200.50 * 2", "Paid $3.00 * 9", "Paid $3.00 x 9"),
        ("已于2026年5月3日保存 Ann 的 3 条记录", "已于2027年11月21日保存 Bo 的 15 条记录", "Bo 保存失败"),
    ],
)  # fmt: skip
def test_a_mined_message_holds_for_new_values_on_another_day(recorded, later, never):
    pattern = Pattern.render(Generaliser(Parameteriser({"who": "Ann"})).message(recorded), {"who": "Bo"})
    assert pattern.is_in(later) and not pattern.is_in(never)
