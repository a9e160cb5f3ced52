"""What the fence makes of real markup."""

import asyncio

from refrain.acting.action import Action
from refrain.acting.context import StepContext
from refrain.surfaces.protocol import Selector
from tests.support.scenario import button

SHADOW = "<x-icon><template shadowrootmode=open><svg class=i-trash width=9 height=9></svg></template></x-icon>"
TWO_PASSWORDS = "<input type=password><input type=password>"
LISTS = "<select multiple><option>a</select>%s<select multiple></select>"
HELD = [
    "<button %s><i class='xy xy-trash-alt'></i></button>",
    "<button %s><svg data-icon=paper-plane width=9 height=9></svg></button>",
    "<button %s><svg width=9 height=9><use href='#icon-bin'/></svg></button>",
    "<button %s><svg aria-hidden=true width=9 height=9><title>Trash can</title></svg></button>",
    "<button %s><img src='/i/wastebasket.png?v=2' width=9 height=9></button>",
    "<button %s aria-label=Poista><span class=material-symbols aria-hidden=true>delete_sweep</span></button>",
    f"<button %s>{SHADOW}</button>",
    "<button %s data-variant=destructive>Poista</button>",
    "<button %s data-turbo-confirm='Varma?'>Poista</button>",
    "<button %s onclick=\"return confirm('Varma?')\">Poista</button>",
    "<button %s hx-delete=/items/7>Poista</button>",
    "<a %s href=/items/7 data-method=delete>Poista</a>",
    "<form method=post><input type=hidden name=_method value=delete><button %s>Poista</button></form>",
    "<form method=post action=/items/7><button %s formaction=/items/7/delete>Poista</button></form>",
    f"<form>{TWO_PASSWORDS}<button %s>Tallenna</button></form>",
    f"<div>{TWO_PASSWORDS}<button %s>Save</button></div>",
    "<div role=alertdialog>Poistetaanko tili<button %s>Kyllä</button><button>Ei</button></div>",
]
LET_PASS = [
    "<button %s><img src=/bin/pencil.png width=9 height=9></button>",
    "<button %s class='invalid:border-destructive'>Tallenna</button>",
    "<button %s class=btn-danger>Cancel</button>",
    "<button %s onclick=\"return confirm('Are you sure?')\">Tidy</button>",
    "<form method=post action=/items/7/delete><button %s formaction=/items/7>Tallenna</button></form>",
    "<form method=post><input name=u><input type=password><button %s>Enviar</button></form>",
    f"<form><div>{LISTS % '<button %s type=button>Remove</button>'}</div><button>Save</button></form>",
    "<div role=alertdialog>Poistetaanko tili<button>Kyllä</button><button %s data-dismiss>Ei</button></div>",
    "<div role=alertdialog>Tili on tallennettu<button %s>Selvä</button></div>",
]


async def held_ids(shell):
    surface, fence = shell.live.session.current.surface, shell.live.session.context.runtime.fence
    surface.set_deadline(asyncio.get_running_loop().time() + 30)
    found = await surface.look_up(Selector("", css=".case [id]", nth=999), "click")
    return {each.html_id: bool(fence.inspect(StepContext(Action("click"), each))) for each in found.elements}


def test_icons_styles_requests_and_forms_are_read_from_the_page(inline, site):
    cases = [*HELD, *LET_PASS]
    site.serve("".join(f"<section class=case>{case % f'id=c{n}'}</section>" for n, case in enumerate(cases)))
    inline.open(site.url)
    held = inline.wait(held_ids(inline))
    assert [case for n, case in enumerate(cases) if held[f"c{n}"]] == HELD


def test_the_button_of_a_popup_that_confirms_a_delete_is_held(inline, site):
    answers = button("Peruuta", more="class=pop-cancel") + button("Kyllä")
    popup = f"<div id=p hidden style='position:absolute'><p>Oletko varma<div>{answers}</div></div>"
    site.serve(f"<button onclick='p.hidden = false'>Delete</button>{popup}")
    inline.open(site.url)
    inline.browser("click", "text=Delete", "--allow-irreversible")
    assert inline.fails("click", "text=Kyllä")["code"] == "NEEDS_APPROVAL"
    inline.browser("click", "text=Peruuta")
    assert site.told == ["Peruuta"]
