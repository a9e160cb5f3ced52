"""Lists what can differ between toolkits. The defaults suit one that follows AT-SPI."""

from __future__ import annotations

from collections.abc import Sequence

from refrain.surfaces.desktop.atspi.calls import Application
from refrain.surfaces.desktop.node import AccessibleNode


class Toolkit:
    """A subclass overrides what its toolkit does otherwise, and says why."""

    offers_own_socket = True  # it may be asked for a connection that goes past the bus daemon
    lists_context_menus = True  # if not, open ones are known only from events
    keeps_cells = True  # a table's cell is the same object each time that it is asked for
    selects_in_combo_box = True  # the Selection interface chooses an option
    reports_focus_after_menu = True  # after an action on the item of a shut menu
    runs_dialogs_inside_calls = False  # a modal dialog that an action opens; see ActionSender
    knows_screen_position = True  # if not, boxes count from the corner of their window
    hides_scrolled_items = False  # a list's items that are out of view are not even VISIBLE
    loses_scrolled_viewport = False  # a viewport no longer says SHOWING once it has scrolled by its own height
    lists_shut_options = True  # a combo box has its options while it is shut
    has_table_rows = False  # a table's children are its rows
    focuses_items = True  # GrabFocus moves the cursor to a cell or an item
    # A cell stands for its place until it dies, which an item too may do at any moment. It is reused until then.
    drops_cells = False
    toggles_like_a_click = True  # its toggle action tells the application all that a click would
    end_of_text = -1  # the offset that stands for it
    longest_whole_list = 0  # items of a list that is read at once, if that is more than usual
    click_delay = 0.0  # seconds from a button's action to its click
    dialog_files: tuple[str, ...] = ()  # the names of the files in which its file dialogs remember things
    first_settings: tuple[tuple[str, str], ...] = ()  # for a virtual desktop: each file in XDG_CONFIG_HOME and its text
    untidy_commands: tuple[str, ...] = ()  # how the names start of those that need a temporary folder of their own

    @staticmethod
    def matches(name: str, version: str) -> bool:
        """Says whether an application that reports this toolkit name, in lower case, and version uses this one."""
        return False

    def state_bits(self, bits: int) -> int:
        """Corrects a node's AT-SPI states, before they decide whether it is read."""
        return bits

    async def wake(self, app: Application, paths: Sequence[str]) -> None:
        """Comes before the windows are read. The paths are theirs and the application's."""

    def reads_hidden_child(self, parent_role: str, index: int, count: int) -> bool:
        """Says whether this one of so many children is looked at although it does not show."""
        return False

    def keeps_hidden(self, role: str) -> bool:
        """Says whether such a child stays in the tree even with no box."""
        return False

    async def if_drawn(
        self, app: Application, node: AccessibleNode, *, parent_role: str, in_list: bool, has_children: bool
    ) -> AccessibleNode | None:
        """Corrects a node that claims to show, before its children are read. None leaves it out of the tree."""
        return node

    async def whole_item(self, app: Application, node: AccessibleNode) -> AccessibleNode | None:
        """Reads a cell or an item whose children cannot be read one by one. None says that they can."""
        return None

    async def uncounted_items(self, app: Application, node: AccessibleNode, count: int) -> list[tuple[int, str]] | None:
        """Returns the number and path of each item that a list's count leaves out, or None if they are too many."""
        return []

    def is_real_name(self, name: str) -> bool:
        """Says whether a control with this name needs no label or tooltip to name it."""
        return bool(name)

    def corrected(self, node: AccessibleNode) -> AccessibleNode | None:
        """Corrects a node whose children have been read and corrected. None leaves it out of the tree."""
        return node

    def windows_in(self, root: AccessibleNode) -> list[AccessibleNode]:
        """Corrects a window that has been read whole, and splits off what is drawn in windows of its own."""
        return [root]

    def joined(self, windows: list[AccessibleNode]) -> list[AccessibleNode]:
        """Corrects what can be told only from all of the windows together."""
        return windows
