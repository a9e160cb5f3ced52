"""Declares the routes that programs call. A handler's name and docstring go into the OpenAPI description."""

import asyncio
import json
import os
import time
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Path, Query
from fastapi.responses import FileResponse, HTMLResponse, Response, StreamingResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

from refrain.errors import Code, RefrainError
from refrain.integrations.catalogue import catalogue
from refrain.integrations.service import schemas
from refrain.integrations.service.replies import reply, summary
from refrain.integrations.service.store import LAST_CURSOR, OPEN, Data, Store
from refrain.integrations.service.validation import RunAcceptor
from refrain.replayer.records import history
from refrain.replayer.records.report import as_page

LISTED, _MOST_LISTED = 100, 1000  # runs on one page
_TICK, _HEARTBEAT = 0.2, 15  # seconds
_REFUSALS = {
    401: "The token is missing or wrong.",
    403: "The Host, the Origin or the job is not allowed.",
    404: "There is no such flow, run, report or file.",
    409: "The key was used for another request, or several flows have the name.",
    413: "The body is too large.",
    422: "The request is not valid.",
    429: "The queue is full.",
}
_RESULT_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "json": "application/json",
}
Id = Annotated[str, Path(description="The run's id.")]
Key = Annotated[
    str | None,
    Header(alias="Idempotency-Key", min_length=1, max_length=200, description="With it, a repeat gives the same run."),
]


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid")  # or ?status=failed would seem to filter, and give every run

    limit: int = Field(LISTED, ge=1, le=_MOST_LISTED, description="The most runs on this page.")
    cursor: int = Field(LAST_CURSOR, ge=1, le=LAST_CURSOR, description="The `next` of the page before.")


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": schemas.Failure, "description": _REFUSALS[status]} for status in statuses}


def routes(store: Store, acceptor: RunAcceptor, is_stopping: Callable[[], bool]) -> APIRouter:
    # AuthMiddleware checks the token. This dependency only puts it into the description.
    router = APIRouter(
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses=refusals(401, 403),
        generate_unique_id_function=lambda route: route.name,  # generated clients name their methods by it
    )
    _add_starting_routes(router, store, acceptor)
    _add_run_routes(router, store, is_stopping)
    return router


def _add_starting_routes(router: APIRouter, store: Store, acceptor: RunAcceptor) -> None:
    again: dict[int | str, dict[str, Any]] = {200: {"model": schemas.RunReply, "description": "The key was known."}}
    starting: Data = {"status_code": 202, "response_model": schemas.RunReply}
    starting["responses"] = again | refusals(404, 409, 413, 422, 429)

    def accept(asked: schemas.RunRequest | schemas.GoalRequest, key: str | None) -> Response:
        run, is_new = acceptor.accept(asked, key)
        return reply(_detail(store, run.id), 202 if is_new else 200, {"Location": f"/runs/{run.id}"})

    @router.get("/flows", response_model=schemas.FlowsReply)
    def list_flows() -> Response:
        """The promoted flows, which are all that the service replays."""
        listed, notes = catalogue()
        return reply({"flows": [each.as_json() for each in listed], "notes": notes})

    @router.post("/runs", **starting)
    def start_run(asked: schemas.RunRequest, key: Key = None) -> Response:
        """Queues a run of a promoted flow, or a batch. It is on disk before the answer."""
        return accept(asked, key)

    @router.post("/goals", **starting)
    def start_goal(asked: schemas.GoalRequest, key: Key = None) -> Response:
        """Queues a job for a model, which leaves a draft."""
        return accept(asked, key)


def _add_run_routes(router: APIRouter, store: Store, is_stopping: Callable[[], bool]) -> None:
    one = refusals(404, 422)

    @router.get("/runs", response_model=schemas.RunsReply, responses=refusals(422))
    def list_runs(paging: Annotated[Paging, Query()]) -> Response:
        """One page of the runs, newest first."""
        runs, following = store.page(paging.limit, paging.cursor)
        return reply({"runs": [summary(each) for each in runs], "next": following})

    @router.get("/runs/{id}", response_model=schemas.RunReply, responses=one)
    def get_run(id: Id) -> Response:
        return reply(_detail(store, id))

    @router.post("/runs/{id}/cancel", response_model=schemas.RunReply, responses=one)
    def cancel_run(id: Id) -> Response:
        """Asks it to stop. A write that is under way is finished, and a run that has ended is left as it is."""
        store.change(id, cancelled=True)
        return reply(_detail(store, id))

    @router.get("/runs/{id}/events", response_class=Response, responses=one | _gives("text/event-stream"))
    def follow_run(id: Id) -> Response:
        """An event with the run whenever that changes. The last has its result."""
        store.get(id)  # an unknown id is refused before the stream begins
        return StreamingResponse(_events(store, id, is_stopping), media_type="text/event-stream")

    @router.get("/runs/{id}/report", response_class=Response, responses=one | _gives("text/html"))
    def get_report(id: Id) -> Response:
        """The page that `refrain report` writes."""
        hint = "A replay has one from its end until it is pruned. A goal has none."
        absent = RefrainError(Code.NOT_FOUND, "This run has no report.", hint)
        if not (replay := (_detail(store, id)["result"] or {}).get("run")):
            raise absent
        try:
            return HTMLResponse(as_page(history.find(replay)))
        except RefrainError:
            raise absent from None

    @router.get("/runs/{id}/results", response_class=Response, responses=one | _gives(*_RESULT_TYPES.values()))
    def get_results(id: Id) -> Response:
        """The run's result file, of the kind that "outputs" asked for. Without that, a batch has CSV."""
        path = (_detail(store, id)["result"] or {}).get("results", "")
        if not os.path.isfile(path):
            hint = 'A batch has one from its end until it is pruned. For any other run, ask with "outputs".'
            raise RefrainError(Code.NOT_FOUND, "This run has no result file.", hint)
        name = os.path.basename(path)
        return FileResponse(path, media_type=_RESULT_TYPES[name.rpartition(".")[2]], filename=name)


def _detail(store: Store, name: str) -> Data:
    run = store.get(name)
    return summary(run) | {"result": None if run.status in OPEN else store.result(name)}


async def _events(store: Store, name: str, is_stopping: Callable[[], bool]) -> AsyncIterator[str]:
    """Yields a server-sent event whenever the run changes, and a comment now and then to keep the connection open."""
    last_sent, sent_at = None, time.monotonic()
    while not is_stopping():
        run = await asyncio.to_thread(_detail, store, name)
        if run != last_sent or time.monotonic() - sent_at > _HEARTBEAT:
            yield f"data: {json.dumps(run)}\n\n" if run != last_sent else ":\n\n"
            last_sent, sent_at = run, time.monotonic()
        if run["status"] not in OPEN:
            return
        await asyncio.sleep(_TICK)


def _gives(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {each: {} for each in media_types}}}
