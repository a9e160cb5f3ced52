"""`vision`: finds a described target on the screen, by the cheapest means, and drafts the step for it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import astuple, replace
from typing import TYPE_CHECKING

from refrain.acting.actor import Actor
from refrain.acting.locate.pixels import evidence_of
from refrain.errors import Code, RefrainError
from refrain.fallback_vision import Box, Pixels, Screenshot, Spot, SpotKind
from refrain.fallback_vision.wording import agrees
from refrain.flow.model import Step, Target
from refrain.lexicon.text import fold
from refrain.recorder.escalation import Escalation
from refrain.recorder.recording import Recording
from refrain.session.commands import Command
from refrain.session.draft import Draft, Drafter
from refrain.settings import Model
from refrain.surfaces.protocol import Selector
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import CONTROLS, Element

if TYPE_CHECKING:
    from refrain.fallback_vision.chat import Chat

ACTIONS = ("click", "fill", "drag", "get")
_ICON = 64  # units; a nameless box up to this size is one control, and a larger one may hold many
LARGEST = 150_000  # square units of a node that can be meant as a whole
Point = tuple[float, float]


class Vision:
    def __init__(self, recording: Recording, drafter: Drafter, model: Model | None) -> None:
        self._recording, self._drafter, self._model = recording, drafter, model
        self._chat: Chat | None = None
        self._how = ""
        self.is_automatic = False  # the second DOM failure tries vision by itself
        self.shown: Screenshot | None = None  # the caller's last screenshot, if nothing was done since

    def give_key(self, key: str) -> None:
        self._model = self._model and replace(self._model, key=key)

    async def draft(self, command: Command, actor: Actor) -> Draft:
        """Drafts an ordinary step if an element of its own is at the place that was found, and else one in pixels."""
        step, ends = self._asked(command)
        recording, before, how = self._recording, self._usage(), ""
        try:
            draft = await self._found(step, ends, self._drafter.render(command.text("row")), actor)
            how = self._how
        finally:
            used = (now - then for now, then in zip(self._usage(), before, strict=True))
            recording.add_escalation(
                Escalation(recording.goal, ends[0][0], tuple(recording.vision_gate.failures), how, *used)
            )
            if folder := command.path("debug"):
                from refrain.fallback_vision import pixels

                await actor.pixel_finder.in_thread(
                    pixels.dump, await actor.pixel_finder.covered(await actor.pixel_finder.screen()), folder
                )
        return draft

    def _asked(self, command: Command) -> tuple[Step, list[tuple[str, Point | None]]]:
        verb, texts = command.text("action"), command.texts("text")
        ends = [(self._drafter.render(command.text("description")), _point(command, "at"))]
        if verb not in ACTIONS:
            raise _usage(f'Vision cannot "{verb}".', f"It can {', '.join(ACTIONS)}.")
        if not ends[0][0].strip():
            raise _usage("The description is empty.", "Give the target's label, such as Save.")
        if verb == "drag" and (texts or command.text("to")):
            ends.append((self._drafter.render(command.text("text")), _point(command, "to")))
        elif bool(texts) != (verb == "fill") or verb == "drag":
            needs = {"fill": "needs a text", "drag": "needs an end"}.get(verb, "takes only a description")
            raise _usage(f"vision {verb} {needs}.", "As in `vision fill Name Ada`, or `vision drag Parcel Outbox`.")
        options = self._drafter.into(command)
        return Step(
            verb, values=tuple(map(self._drafter.template, texts)) if verb == "fill" else (), options=options
        ), ends

    async def _found(self, step: Step, ends: list[tuple[str, Point | None]], row: str, actor: Actor) -> Draft:
        pixel_finder, verbs = actor.pixel_finder, (step.verb, "drop")
        screen = await pixel_finder.screen()
        spots: list[Spot | None] = []
        nodes: list[Element | None] = []
        for (words, point), verb in zip(ends, verbs, strict=False):
            if point:
                self._how = "point"
                _check_inside(screen, point)
                self._check_fresh(self.shown, screen, Box(*point, 0, 0))
            spot = None if point else await self._described(words, row if verb != "drop" else "", verb, screen, actor)
            if spot:  # a model takes its time
                self._check_fresh(screen, await pixel_finder.screen(), spot.box)
            place = point or (spot and spot.point)
            assert place
            spots.append(spot)
            nodes.append(await actor.surface.element_at(*place, verb))
        if all(map(_has_an_identity, nodes, verbs)) and len({node and node.handle for node in nodes}) == len(nodes):
            addresses = [Selector(str(node), handle=node.handle) for node in nodes if node]
            if ends[0][1]:  # a point was not looked for in the row
                addresses[0] = replace(addresses[0], row=row)
            return Draft(step, addresses[0], addresses[1] if addresses[1:] else None)
        from refrain.fallback_vision import pixels
        from refrain.fallback_vision.pixels.anchors import without_key

        screen, bound = await pixel_finder.covered(screen), []
        for (words, point), verb, spot in zip(ends, verbs, spots, strict=False):
            at = {"fill": pixels.field_at, "get": pixels.value_at}.get(verb, pixels.spot_at)
            spot = spot or await pixel_finder.in_thread(at, screen, *point or ())
            kept = await pixel_finder.in_thread(pixels.remember, screen, spot, self._drafter.given_values)
            is_another_key = kept.row and not (agrees(kept.row, row) or fold(row) in fold(kept.row))
            if row and is_another_key and not point and verb != "drop":
                kept = replace(kept, row=row, anchors=without_key(kept.anchors))  # not a neighbour that was not named
            if point and row and not kept.row and verb != "drop":
                kept = replace(kept, row=row)  # the step itself then looks for it there
            if point and (
                other := await pixel_finder.in_thread(_contradiction, screen, spot, kept, words, row * (verb != "drop"))
            ):
                message = f"{point[0]:g},{point[1]:g} is not on what was described: {other}."
                raise RefrainError(Code.NOT_FOUND, message, "Check the point against a new screenshot.")
            bound.append(BoundTarget(Target(name=kept.text, row=kept.row, via="pixels"), evidence_of(kept, words)))
        return Draft(step, pixels=tuple(bound))

    async def _described(self, words: str, row: str, verb: str, screen: Screenshot, actor: Actor) -> Spot:
        from refrain.fallback_vision import pixels

        by_label = {"fill": pixels.field_by_label, "get": pixels.value_by_label}.get(verb, pixels.by_text)
        covered = await actor.pixel_finder.covered(screen)
        try:
            self._how = "ocr"
            return await actor.pixel_finder.in_thread(by_label, covered, words, row)
        except RefrainError as error:
            if error.code is not Code.NOT_FOUND:  # no model is asked to choose among equals
                raise
            if self._model is None:
                error.hint = "No model is configured. Take a `screenshot --annotate`, and give the point with --at X,Y."
                raise
        from refrain.fallback_vision.chat import Chat
        from refrain.fallback_vision.model import locate

        chat = self._chat = self._chat or Chat(self._model)
        self._how, vault = "model", self._recording.vault
        return await actor.pixel_finder.in_thread(
            lambda: locate(
                chat,
                covered,
                words,
                is_secret=vault.holds if vault.has_secrets else None,
                row=row,
                purpose="fill" if verb == "fill" else "read" if verb == "get" else "click",
            )
        )

    def _usage(self) -> tuple[int, ...]:
        return astuple(self._chat.usage) if self._chat else (0, 0, 0)

    def _check_fresh(self, then: Screenshot | None, now: Screenshot, box: Box) -> None:
        if then and then.png != now.png:
            from refrain.fallback_vision import pixels

            if not pixels.unchanged(then, now, box):
                message = "The screen has changed there since it was looked at, so nothing was done."
                raise RefrainError(Code.STALE_REF, message, "Take a new screenshot, and try again.")


def _contradiction(screen: Screenshot, spot: Spot, kept: Pixels, words: str, row: str) -> str:
    """Why the description does not fit the point, or "". It is free text, so it must plainly name something else."""
    from refrain.fallback_vision import pixels

    if row and kept.row and not agrees(kept.row, row):
        return f'it is in the row of "{kept.row}"'
    if spot.kind in (SpotKind.BUTTON, SpotKind.TEXT, SpotKind.PLACE):
        with suppress(RefrainError):
            if not (named := pixels.by_text(screen, words, row)).box.grown(8).holds(*spot.point) and (
                spot.kind is not SpotKind.PLACE or named.kind is SpotKind.BUTTON
            ):
                return f'"{named.text}" is at {named.box}'
    return ""


def _has_an_identity(node: Element | None, verb: str) -> bool:
    if node is None or node.tag in ("canvas", "iframe", "frame", "object", "embed", "video", "html", "body"):
        return False
    width, height = (*node.box[2:], 0, 0)[:2]
    if verb == "fill":
        return "editable" in node.traits
    if width * height > LARGEST or node.role == "slider":  # where on it the point is matters
        return False
    is_a_known_icon = "clickable" in node.traits and max(width, height) <= _ICON and bool(node.html_id or node.test_id)
    return bool(node.text) or (verb != "get" and (node.role in CONTROLS or bool(node.name) or is_a_known_icon))


def _point(command: Command, option: str) -> Point | None:
    if not command.texts(option):
        return None
    if not (point := re.fullmatch(r"\s*(-?\d{1,6}(?:\.\d+)?)\s*,\s*(-?\d{1,6}(?:\.\d+)?)\s*", command.text(option))):
        raise _usage(f'"{command.text(option)}" is not a point.', f"Write it like --{option} 320,200.")
    return float(point[1]), float(point[2])


def _check_inside(screen: Screenshot, point: Point) -> None:
    width, height = (int.from_bytes(screen.png[at : at + 4]) for at in (16, 20))
    if not (0 <= point[0] < width and 0 <= point[1] < height):
        raise _usage(f"{point[0]:g},{point[1]:g} is outside the window.", f"Give a point within {width} by {height}.")


def _usage(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)
