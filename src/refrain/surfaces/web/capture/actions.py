"""Reads the page's reports of a person's actions, and decides which are worth recording. Nothing here does I/O."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from refrain.flow import keys
from refrain.flow.verbs import Trait, spec_of
from refrain.surfaces.observation import Cause, Observation
from refrain.surfaces.user_action import UserAction
from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.query import element_of, likes_of
from refrain.targeting.element import CONTROLS, ElementCapture

LOST = "lost"  # the verb of an action that cannot be recorded
_PICKER_TYPES = ("date", "time", "datetime-local", "month", "week", "color", "range")  # reported only once changed


def action_from(frame: Frame, report: dict[str, Any]) -> UserAction:
    capture, values = capture_from(frame, report["capture"]), tuple(report.get("values", ()))
    options = {}
    if report.get("button", "left") != "left":
        options["button"] = report["button"]
    if report.get("modifiers"):
        options["modifiers"] = keys.modifier_list(",".join(report["modifiers"]))
    if report["verb"] == "select" and capture and "multiple" in capture.element.traits:
        options["clear"] = "true"  # its values are all that is chosen
    return UserAction(report["verb"], capture, values, options, password=report.get("password", False))


def capture_from(frame: Frame, answer: dict[str, Any] | None) -> ElementCapture | None:
    if not answer:
        return None
    element = element_of(frame, answer["element"])
    if not answer["position"]:
        element = replace(element, traits=(*element.traits, "unlisted"))
    rivals = tuple(element_of(frame, each) for each in answer["rivals"])
    labels = tuple(answer["labels"])
    return ElementCapture(element, rivals, answer["position"], answer["count"], labels, **likes_of(frame, answer))


def on_same_element(first: UserAction, second: UserAction) -> bool:
    return bool(first.element and second.element and first.element.path == second.element.path)


def may_be_double_click(first: UserAction, second: UserAction) -> bool:
    """Is true of two plain clicks on one element: `dblclick` has no button and no modifiers."""
    plain = not (first.options or second.options)
    return plain and first.verb == second.verb == "click" and on_same_element(first, second)


def picks_a_suggestion(typing: UserAction, following: UserAction | None) -> bool:
    """Says whether the action after some typing chose a suggestion. Such a field often listens to keys alone."""
    if not (typing.element and following and (chosen := following.element)):
        return False
    in_a_popup = following.verb == "click" and chosen.overlay != typing.element.overlay and chosen.role not in CONTROLS
    by_arrow_key = following.values[:1] in (("ArrowDown",), ("ArrowUp",))
    return chosen.role == "option" or in_a_popup or by_arrow_key or bool(chosen.choice)


def did_nothing(action: UserAction, observation: Observation, following: UserAction | None) -> bool:
    """Is true of a click on a blank spot or on a field that is then typed in, and of a key that the browser took."""
    element = action.element
    requested = any(each.cause is not Cause.BACKGROUND for each in observation.requests)
    idle = not (observation.changed or requested or observation.navigated or observation.dialog or observation.alerts)
    if action.verb == "fill":
        return element is not None and action.values == (element.value,) and element.type not in _PICKER_TYPES
    if action.verb == "press":
        return idle and not action.values[0].endswith("Enter")
    if element is None or not _only_points(action):
        return False
    if "editable" in element.traits:
        return idle or bool(following and following.verb == "fill" and on_same_element(action, following))
    return idle and element.role not in CONTROLS and not {"clickable", "wired"} & set(element.traits)


def _only_points(action: UserAction) -> bool:
    """Is true of clicks and drags, as opposed to uploads, downloads and edits."""
    return action.verb != LOST and Trait.ACTIVATES | Trait.IN_PIXELS in spec_of(action.verb).traits
