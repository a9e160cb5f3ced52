"""Which places an address or a target may mean. The rules that decide are in `targeting/`."""

from __future__ import annotations

from refrain.errors import Code, RefrainError
from refrain.flow.model import Target
from refrain.lexicon.text import fold, same_label
from refrain.surfaces.desktop.elements import is_listed, name_of, near_of, text_of
from refrain.surfaces.desktop.tree import Place, Survey
from refrain.surfaces.protocol import Selector
from refrain.targeting.element import CONTROLS, FIELDS, TOGGLES
from refrain.targeting.exact import without_counts, without_details

_READING = ("get", "expect", "wait", "snapshot")


def addressed(survey: Survey, selector: Selector, verb: str) -> list[Place]:
    _refuse_selector(selector.css or selector.xpath)
    if selector.focus:
        return [survey.focus] if survey.focus else []
    places = [each for each in survey.places if is_listed(each) and selector.role in ("", each.node.role)]
    if selector.label:
        return _labelled([each for each in places if each.node.role in FIELDS | TOGGLES], selector.label)
    if selector.text:
        return _saying(places, selector.text, verb)
    named = [each for each in places if not selector.name or same_label(selector.name, name_of(each))]
    return named or [each for each in places if fold(selector.name) in fold(name_of(each))]  # shown as near misses


def targeted(survey: Survey, target: Target) -> list[Place]:
    _refuse_selector(target.css or target.xpath)

    def may_be_named(name: str) -> bool:
        plain = same_label(without_counts(target.name), without_counts(name))
        return plain or same_label(target.name, name) or same_label(target.name, without_details(name))

    places = [each for each in survey.places if is_listed(each) and target.role in ("", each.node.role)]
    return [each for each in places if not target.name or may_be_named(name_of(each))]


def _labelled(fields: list[Place], label: str) -> list[Place]:
    named = [each for each in fields if same_label(label, name_of(each))]
    return named or [each for each in fields if not name_of(each) and same_label(label, near_of(each)[0])]


def _saying(places: list[Place], text: str, verb: str) -> list[Place]:
    def words(place: Place) -> str:
        return text_of(place) if place.node.role in ("textbox", "status", "alert") else name_of(place)

    places = [each for each in places if verb in _READING or (each.parent and each.node.role != "textbox")]
    whole = [each for each in places if same_label(text, words(each))]
    found = whole or [each for each in places if fold(text) in fold(words(each))]
    found = [each for each in found if not any(each in other.above() for other in found)]
    # A field and the label beside it have the same words.
    return [each for each in found if each.node.role in CONTROLS and verb not in _READING] or found


def _refuse_selector(selector: str) -> None:
    if selector:
        message = f'"{selector}" is CSS or XPath, which a desktop application does not have.'
        raise RefrainError(Code.INVALID_INPUT, message, 'Use a ref, text=..., label=... or role=button[name="Save"].')
