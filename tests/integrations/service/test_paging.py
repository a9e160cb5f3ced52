from refrain.integrations.service.store import Store
from tests.support.service import Service


def ended_runs(store, count):
    """Their ids, newest first."""
    ids = []
    for _ in range(count):
        ids.insert(0, store.add(None, "run", "notes", {}).id)
        store.change(ids[0], status="done")
    return ids


def test_runs_that_come_or_are_pruned_meanwhile_shift_no_page():
    ids = ended_runs(store := Store(), 4)
    first, cursor = store.page(2)
    new = ended_runs(store, 1)
    second, end = store.page(2, cursor)
    assert ([run.id for run in first + second], end) == (ids, None)
    store.change(new[0], ("done",), status="running")
    store.prune(-1)
    assert store.page(2, cursor) == ([], None)


def test_get_runs_gives_the_latest_100_and_leads_to_the_rest(shell):
    ids = ended_runs(Store(), 103)
    with Service(shell) as service:
        first = service.ask("GET", "/runs").data
        assert [run["id"] for run in first["runs"]] == ids[:100]
        second = service.ask("GET", f"/runs?limit=2&cursor={first['next']}").data
        third = service.ask("GET", f"/runs?cursor={second['next']}").data
        assert [[run["id"] for run in page["runs"]] for page in (second, third)] == [ids[100:102], ids[102:]]
        assert third["next"] is None
        for query in ("limit=0", "limit=1001", "limit=all", "cursor=", "cursor=null", "page=2", f"cursor={10**30}"):
            answer = service.ask("GET", f"/runs?{query}")
            assert answer.status == 422 and answer.error["message"].startswith(query.partition("=")[0]), answer.text
