"""A run that its caller cancels, or whose approval is declined, says so in the service's own terms."""

import pytest

from refrain.acting.fence import approvals
from tests.support.model import ScriptedModel, calls
from tests.support.scenario import button
from tests.support.service import Service, promote
from tests.support.shell import eventually


@pytest.mark.long
def test_a_cancelled_batch_and_a_cancelled_or_declined_goal_name_no_signal_terminal_or_flag(shell, notes_site, site):
    notes_site.flow_for(shell)
    promote(shell, "notes")
    site.serve(button("Delete account"))
    with ScriptedModel() as model:
        shell.env |= model.environment()
        model.script(calls("click", target="button"), calls("click", target="button"))
        with Service(shell) as service:
            batch = service.start(flow="notes", rows=[{"note": number} for number in range(200)])
            eventually(lambda: notes_site.notes, 60)
            service.ask("POST", f"/runs/{batch}/cancel")
            error = service.end_of(batch)["error"]
            assert error["message"].endswith("The batch stopped early: The run was cancelled."), error
            assert f'send it again with "batch": "{batch}"' in error["hint"].lower()

            service.until(goal := service.start("/goals", goal="Leave", url=site.url), "waiting")
            approvals.decide(approvals.pending()[0]["id"], approve=False)
            hint = service.end_of(goal)["error"]["hint"]
            assert hint.startswith("It was not taken. Its approval was declined") and "--allow" not in hint

            service.until(goal := service.start("/goals", goal="Leave", url=site.url), "waiting")
            service.ask("POST", f"/runs/{goal}/cancel")
            assert service.end_of(goal)["error"]["message"].startswith("The run was cancelled.")
    assert site.told == []
