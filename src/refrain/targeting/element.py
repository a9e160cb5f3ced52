"""An element and the page that it is on, as a surface reports them."""

from __future__ import annotations

from dataclasses import dataclass

from refrain.flow.model import Evidence
from refrain.lexicon.text import shorten

FIELDS = frozenset({"textbox", "searchbox", "combobox", "spinbutton", "slider", "listbox"})
TOGGLES = frozenset({"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"})
CONTROLS = FIELDS | TOGGLES | {"button", "link", "menuitem", "tab", "option", "treeitem"}


@dataclass(frozen=True)
class Cell:
    """A text of the element's row: a whole cell, or a part of one that stands by itself."""

    text: str
    column: str = ""
    shared: bool = False  # another row has it too; known only while recording
    own: bool = False  # it is the element's own text
    editable: bool = False
    badge: bool = False  # it is drawn as a status
    spans: bool = False  # it covers other rows too, as the name of their group does


@dataclass(frozen=True)
class Input:
    """A field that takes text, in the form that an element hands in."""

    kind: str  # "text", "lines", "search", "code" (for one use), "password" or "new-password"
    label: str = ""  # with its name in the form
    filled: bool = False


@dataclass(frozen=True)
class Page:
    url: str = ""
    title: str = ""
    heading: str = ""
    headings: tuple[str, ...] = ()
    language: str = ""
    facts: tuple[Cell, ...] = ()  # labelled values, such as a definition list's; the label is the column


@dataclass(frozen=True)
class Element:
    handle: str = ""  # only the surface can interpret it
    role: str = ""
    name: str = ""
    alias: str = ""  # its name with the word that an icon font draws in it, or without where `name` has that word
    parts: tuple[str, ...] = ()  # the texts in its name that each stand by themselves, if there are several
    labels: tuple[str, ...] = ()  # in an application, the labels that its name is made of, if there are several
    # Where it stands.
    near: str = ""  # the text beside it
    cells: tuple[Cell, ...] = ()
    row_kind: str = ""  # "table", "list" (items that repeat), or "loose" (just the text around it)
    row_number: int = 0
    column: str = ""
    sections: tuple[str, ...] = ()  # innermost first
    dialog: str = ""
    overlay: str = ""  # what the floating box that holds it says
    landmark: str = ""
    page: Page = Page()
    # Appearance.
    tag: str = ""
    html_id: str = ""
    field: str = ""
    type: str = ""
    test_id: str = ""
    classes: str = ""
    href: str = ""
    hint: str = ""
    text: str = ""
    path: str = ""
    box: tuple[int, ...] = ()
    peers: tuple[str, ...] = ()  # the labels of the controls around it
    selectors: tuple[str, ...] = ()  # each finds it alone; known only while recording
    # Behaviour.
    value: str = ""
    form: str = ""  # its form's fields, which tell whether that form came back
    submits: str = ""  # the label of the button that Enter would press
    chosen: str = ""  # the options selected in its form
    choice: str = ""  # the suggestion that is highlighted
    icons: tuple[str, ...] = ()  # the names that may say what its icon shows, such as classes and file names
    request: str = ""  # "METHOD address", where the markup says what pressing it, or Enter in it, sends
    inputs: tuple[Input, ...] = ()  # of its form, or of the box that serves as one
    warning: str = ""  # what its markup has confirm() ask
    question: str = ""  # what the box around it says, if that has the shape of a confirmation
    pixels: Evidence | None = None  # for something that was found on a screenshot, and is no node
    # Any of: hidden, behind (a modal), wired (it has a listener), handled (its form has), dead (nothing would hear a
    # click), labelled (`near` is plainly its label), badge (a number in its name is set apart), opens, shut, checked,
    # submit, clickable (though it has no role), editable, password, disabled, matched (by the target's css or xpath),
    # unlisted (only css or xpath finds it), tied (it unfolds something that fits the target), hover (when hovered),
    # danger (it is styled so), confirms (its markup asks first), dismisses (its markup only closes its box), alert (it
    # is in an alertdialog), picks (it moves options between two lists of a form), selected, counted (it shows a count
    # beside its name, drawn as one), dated (it is a day of a calendar), outside (of the month before or after that),
    # drawn (it is a hidden select, and a drawn one stands in for it), sole (it is its form's only submit button),
    # radios (it stands for a group of radio buttons), settable (its surface can give it a number in one gesture).
    traits: tuple[str, ...] = ()

    @property
    def form_fields(self) -> str:
        """The part of `form` that lists the fields, which is what `Observation.forms` holds."""
        return self.form.partition("\n")[2]

    def __str__(self) -> str:
        words = [self.role or self.tag or "element", f'"{shorten(self.name, 60)}"' if self.name else ""]
        in_row = self.row_kind == "table" or (self.row_kind == "list" and not (self.name and self.role in FIELDS))
        if others := [cell.text for cell in self.cells if in_row and not cell.own]:
            words.append(f'in row "{shorten(" | ".join(others[:3]), 70)}"')
        elif self.near and (not self.name or self.role == "radio"):
            words.append(f'near "{shorten(self.near, 40)}"')
        elif self.sections and self.sections[0] != self.page.heading:
            words.append(f'in "{shorten(self.sections[0], 40)}"')
        return " ".join(filter(None, words))


@dataclass(frozen=True)
class ElementCapture:
    """An element as it was recorded, with the rivals that are most easily taken for it."""

    element: Element
    rivals: tuple[Element, ...] = ()
    # Among all with its role and name, in page order. It is -1 for one of thousands whose row has a key. Then `count`
    # only says that they are many.
    position: int = 1
    count: int = 1
    labels: tuple[str, ...] = ()  # "role name" of the page's other controls
    table_traits: tuple[str, ...] = ()  # of a table that was read: in which ways it was whole
    parts: tuple[str, ...] = ()  # of cards that were read: the kind of part in each column
    headers: tuple[str, ...] = ()  # of a table that was read
    total: str = ""  # the words beside a number that was that of its rows
    # Its likes, against which a target is proved.
    counterparts: tuple[Element, ...] = ()  # what stands in its place in some other rows
    fellows: tuple[Element, ...] = ()  # some other items of the list that it is an item of
    neighbours: tuple[Element, ...] = ()  # all of its row that have its role, in page order
    place: int = 0  # its own among those
    lookalikes: tuple[Element, ...] = ()  # others with its role that have a part of its name
    row_selectors: tuple[str, ...] = ()  # each finds it alone in its row, and a counterpart in another
    on_a_board: bool = False  # lists like its own stand side by side, each under a title
