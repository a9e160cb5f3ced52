"""Controls that a page draws itself, and that take several inputs where a native one takes one.

Each kind is one module with the two functions of `base.WidgetKind`. To add a kind, write the module and list it here.
"""

from __future__ import annotations

from refrain.acting.action import Action
from refrain.acting.widgets import dates, dropdown, expander, grid_cell, half_ticked, slider, sortable, tree_item
from refrain.acting.widgets.base import WidgetKind
from refrain.targeting.element import Element

WIDGETS: tuple[WidgetKind, ...] = (expander, grid_cell, tree_item, slider, sortable, dates, dropdown, half_ticked)


def widget_for(action: Action, element: Element | None) -> WidgetKind | None:
    """None if the surface can take the step in one gesture."""
    return next((widget for widget in WIDGETS if element and widget.fits(action, element)), None)
