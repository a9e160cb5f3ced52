"""The verdict on a delivered step, from facts alone."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refrain.acting.action import Action, Check
from refrain.acting.context import StepContext
from refrain.acting.recorded import Recorded
from refrain.acting.result import Heal, WriteStatus
from refrain.acting.standing import Standing
from refrain.acting.verify.carried import Due, due_of_choice, due_of_text
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.heal import heal_checks
from refrain.acting.verify.rules import RULES
from refrain.acting.verify.verdict import judge
from refrain.acting.writes.requests import writes_of
from refrain.acting.writes.steps import may_write
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.model import Effect, Role, Sent
from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon, shipped_languages
from refrain.surfaces.observation import Cause, Message, Observation, Request, value_digest
from refrain.surfaces.protocol import Capabilities
from refrain.surfaces.web.tracked import track
from refrain.targeting.element import Element, Page

NOT_SENT, DONE, REJECTED, IN_DOUBT = WriteStatus
URL = "https://shop.example/orders"
SAVE = Element("1", "button", "Save", page=Page(URL))
SAVED = Check(text=Pattern(("Saved",)))
ERROR = Message("Etwas ging schief", "error", fresh=True)
LEXICON = Lexicon(shipped_languages())
SENT = Sent(Role.WRITE, "POST /orders/*", carries="name", status="2xx", marks="json code=0")


def post(status, **more):
    return Request("POST", f"{URL}/7", status, cause=Cause.DIRECT, **more)


def facts(*writes, messages=(), element=SAVE, checks=(), shortfalls=(), **seen):
    observation = Observation(**{"page": Page(URL), "url_before": URL, "requests": writes, "messages": messages} | seen)
    context = StepContext(Action("click", checks=checks), element, url=URL)
    return Facts(context, observation, LEXICON, write_requests=writes, messages=messages, shortfalls=shortfalls)


def marked(given, *sent, traits=None):
    """The same facts for a step that is marked as a write. With `traits`, it was recorded."""
    recorded = None if traits is None else Recorded(sent, frozenset(traits), values={"name": "Ada Byron"})
    action = replace(given.action, effect=Effect.WRITE, recorded=recorded)
    return replace(given, context=replace(given.context, action=action), may_write=True)


def as_recorded(*, answer="json code=0", traits=(), **seen):
    return marked(
        facts(post(200, answers=(answer,), carries=(value_digest("Ada Byron"),)), **seen), SENT, traits=traits
    )


def lingering():
    ok, windows = replace(SAVE, name="OK", dialog="Rename"), Page("app://files", headings=("Files", "Rename"))
    given = facts(element=ok, page=windows)
    return replace(
        given,
        context=replace(given.context, capabilities=Capabilities(requests=False)),
        may_write=True,
        windows_before=2,
    )


BROKEN_PAGE = Request("GET", URL, 503, document=True)
CASES = {
    "blocked": (replace(marked(facts()), cut_short=Code.FORBIDDEN), NOT_SENT),
    "cut short": (replace(marked(facts()), cut_short=Code.BROWSER_CRASHED), IN_DOUBT),
    "tool failed": (replace(facts(), tool_failure="It is locked."), NOT_SENT),
    "form invalid": (facts(invalid=("Name is required.",)), NOT_SENT),
    "refused by status": (facts(post(422)), REJECTED),
    "write failed": (facts(post(500)), IN_DOUBT),
    "timed out": (facts(unsettled="the page"), NOT_SENT),
    "page failed": (facts(requests=(BROKEN_PAGE,), arrival=BROKEN_PAGE), NOT_SENT),
    "no answer": (facts(post(0)), IN_DOUBT),
    "form came back": (facts(post(200), flagged=("Name",)), REJECTED),
    "answer reports an error": (facts(post(200, answers=("json !errors",))), IN_DOUBT),
    "expectation unmet": (facts(post(200), checks=(SAVED,), shortfalls=((SAVED, "it is not there"),)), IN_DOUBT),
    "write missing": (marked(facts(), SENT, traits=()), NOT_SENT),
    "answer differs": (as_recorded(answer="json code"), IN_DOUBT),
    "new alert": (as_recorded(messages=(Message("Saldo ei riitä", "alert", fresh=True),)), IN_DOUBT),
    "new dialog": (as_recorded(modals=("Tallennetaanko silti?",)), IN_DOUBT),
    "new notice": (as_recorded(notices=("Hakuavainta ei löytynyt",)), IN_DOUBT),
    "invalid field": (as_recorded(flagged=("Name",)), IN_DOUBT),
    "file not saved": (as_recorded(traits=("saves",), saved_file=False), IN_DOUBT),
    "sign missing": (as_recorded(traits=("cleared",)), IN_DOUBT),
    "nothing happened": (marked(facts()), NOT_SENT),
    "dialog still open": (lingering(), IN_DOUBT),
    "page complains": (facts(post(200), messages=(Message("Could not save", "text", fresh=True),)), IN_DOUBT),
}


@pytest.mark.parametrize("rule", [rule.name for rule in RULES])
def test_each_rule_decides_its_own_case_and_is_named(rule):
    given, status = CASES[rule]
    verdict = judge(given)
    assert (verdict.rule, verdict.status) == (rule, status) and f'"{rule}"' in verdict.error.message
    assert (
        (verdict.error.code is Code.IN_DOUBT)
        == (status is IN_DOUBT)
        == Standing.of(w.status for w in verdict.writes).is_in_doubt
    )
    assert all(f'"{each.text}"' in verdict.error.message for each in given.messages)


def test_a_write_that_comes_again_as_recorded_is_done():
    for each in (facts(post(303)), as_recorded(), as_recorded(traits=("cleared",), still_filled=False)):
        verdict = judge(each)
        assert verdict.error is None and [write.status for write in verdict.writes] == [DONE]


FIELD, LIST = Element("2", "textbox", "Due"), Element("2", "combobox", "Due")


def saving(value, due, sent, name="Ada Byron"):
    """The verdict on a write whose recording carried a name and this value."""
    seen = track(["Ada Byron", value], "POST", URL, json.dumps({"name": name, "due": sent}), "fetch", None)
    given = marked(facts(post(200, answers=("json code=0",), carries=seen.carries, lacks=seen.lacks)))
    recorded = Recorded((replace(SENT, carries="due name"),), values={"name": "Ada Byron", "due": value})
    context = replace(given.context, action=replace(given.action, recorded=recorded))
    return judge(replace(given, context=context, due={"Ada Byron": Due.IF_NO_OTHER, value: due}))


def test_a_write_that_lacks_all_of_the_rows_values_is_in_doubt():
    assert "did not carry the value of name" in saving("x", Due.NO, None, name="The row before").error.message


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        ("12/04/2027", "2027-12-04"), ("2027年3月4日", "2027-03-04"), ("1,250.5", 1250.5), ("A remark", "A remark"),
        ("7.00", 7), ("5", "005"), ("12 €", 12), ("10%", 10), ("2:30 pm", "14:30:00"), ("9am", "0900"), ("B", "b"),
        ("14:30", "2027-07-01T13:30:00Z"), ("Zoë", "<p>Zo&euml;</p>"), ("Café Süd", "cafe-sud"), ("李", "李"),
        ("ＡＢ１", "AB1"), ("+49 30 1234567", "0301234567"), ("930", "09:30"), ("Bir", "Birch Ltd"),
    ],
)  # fmt: skip
def test_a_write_that_lacks_one_typed_value_is_in_doubt(value, sent):
    assert saving(value, due_of_text(value, FIELD), sent).status is DONE
    lost = saving(value, due_of_text(value, FIELD), None)
    assert lost.status is IN_DOUBT and "the value of due, as" in lost.error.message


def test_a_write_that_lacks_a_choice_is_in_doubt():
    due = due_of_choice("Dark Blue", LIST, LEXICON)
    assert [saving("Dark Blue", due, sent).status for sent in ("DarkBlue", "Blue")] == [DONE, IN_DOUBT]


def test_a_write_may_lack_what_a_page_works_out_or_leaves_out():
    texts = [(each, FIELD) for each in ("", "0.00", "tomorrow", "4 March", "4. März 2027")]
    for value, field in (*texts, ("2027-03-04", replace(FIELD, value="2027-03-04")), ("In progress", LIST)):
        assert saving(value, due_of_text(value, field), None).status is DONE, value
    labels = [(each, LIST) for each in ("None", "No owner", "All", "(empty)")]
    for label, field in (*labels, ("Red", replace(LIST, value="Red")), ("Red", replace(LIST, tag="select"))):
        assert saving(label, due_of_choice(label, field, LEXICON), None).status is DONE, label


@pytest.mark.parametrize("request_", [post(408), post(409), post(412), replace(post(404), method="DELETE")])
def test_a_status_that_may_answer_a_resend_is_no_rejection(request_):
    assert judge(facts(request_)).status is IN_DOUBT


@pytest.mark.parametrize(
    "given",
    [
        facts(post(200), flagged=("Name",), still_filled=False, messages=(ERROR,)),
        facts(post(201), flagged=("Name",)),
        facts(post(200), post(422)),
        facts(post(200), messages=(replace(ERROR, text="Name is required.", in_form=True),)),
        facts(post(200), flagged=("Name",), navigated=True, messages=(ERROR,)),
    ],
)
def test_a_rejection_needs_its_whole_proof(given):
    assert judge(given).status is IN_DOUBT


def test_a_healed_expectation_fails_nothing():
    assert judge(replace(CASES["expectation unmet"][0], heals=(Heal("expectation", "Saved", "Stored"),))).error is None


def test_a_step_that_was_shown_to_read_wrote_nothing_when_its_page_hangs():
    lost = replace(facts(), cut_short=Code.TIMEOUT, delivered=Delivered.UNKNOWN)
    recorded = replace(lost, context=replace(lost.context, action=replace(lost.action, recorded=Recorded())))
    assert (judge(lost).status, judge(recorded).status) == (IN_DOUBT, NOT_SENT)


@pytest.mark.parametrize(
    ("statuses", "delivered", "exit_status"),
    [([], "no", 1), ([REJECTED], "no", 1), ([DONE, REJECTED], "yes", 4), ([DONE, IN_DOUBT], "unknown", 4)],
)
def test_what_follows_from_verdicts(statuses, delivered, exit_status):
    Standing.of(statuses).stamp(error := RefrainError(Code.NOT_FOUND, "It is not there."))
    assert (error.delivered, error.exit_status) == (delivered, exit_status)
    assert (error.as_json()["retry"] == "safe") == (exit_status == 1)


@given(st.lists(st.integers(200, 599), min_size=1, max_size=3), st.booleans())
def test_a_step_works_exactly_when_all_its_writes_are_done(statuses, complains):
    writes = [replace(post(status), url=f"{URL}/{at}") for at, status in enumerate(statuses)]
    verdict = judge(facts(*writes, messages=(ERROR,) if complains else ()))
    assert (verdict.error is None) == all(write.status is DONE for write in verdict.writes)
    assert (verdict.error is None) == (max(statuses) < 400 and not complains)


WORDS = ["zorp", "blat", "frob", "saved", "error", "required", "failed", "not"]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
LISTS = [kind for kind, words in shipped_languages()["en"].items() if isinstance(words, list)]
lines = phrases | st.tuples(phrases, phrases).map(", ".join)
requests = st.builds(
    Request,
    st.sampled_from(["GET", "POST", "WS"]),
    st.sampled_from([f"{URL}/7/zorp", "https://shop.example/blat", "https://shop.example/metrics"]),
    st.sampled_from([0, 200, 200, 200, 303, 409, 422]),
    cause=st.sampled_from([Cause.DIRECT, Cause.INDIRECT]),
    document=st.booleans(),
)
messages = st.builds(
    Message, phrases, st.sampled_from(["", "text", "alert", "error", "success"]), st.booleans(), fresh=st.just(True)
)


@st.composite
def steps(draw):
    """Gives a function that takes a lexicon through all that leads to one step's verdict."""
    element = replace(SAVE, name=draw(phrases), role=draw(st.sampled_from(["button", "link"])), overlay=draw(phrases))
    checks = draw(st.lists(phrases.map(lambda text: Check(text=Pattern((text,)))), max_size=1))
    action = Action("click", checks=tuple(checks), effect=draw(st.sampled_from([None, Effect.WRITE])))
    action = replace(action, recorded=draw(st.sampled_from([None, Recorded(), Recorded((SENT,))])))
    said, flagged = tuple(draw(st.lists(messages, max_size=2))), ("Name",) * draw(st.booleans())
    seen = Observation(Page(URL), URL, requests=tuple(draw(st.lists(requests, max_size=2))), messages=said)
    seen = replace(seen, flagged=flagged, submitted=draw(st.booleans()), changed=draw(st.booleans()))
    unmet = tuple((each, "it is not there") for each in checks if not any(each.text.is_in(m.text) for m in said))
    context = StepContext(action, element, url=URL)

    def verdict(lexicon):
        writes = writes_of(context, seen, (), lexicon)
        given = Facts(context, seen, lexicon, False, may_write(context, lexicon), writes, said, unmet)
        return judge(replace(given, heals=heal_checks(given, given.unmet)) if unmet and action.effect else given)

    return verdict


@settings(max_examples=400)
@given(steps(), st.lists(lines, min_size=1, max_size=3), st.sets(st.sampled_from(LISTS), min_size=8))
def test_more_words_never_make_a_verdict_done_rejected_or_not_sent(verdict, words, kinds):
    before = verdict(LEXICON)
    richer = Lexicon({**shipped_languages(), "user": dict.fromkeys(kinds, words)})
    richer.__dict__["shipped"] = LEXICON  # only to save building it again
    after = verdict(richer)
    assert after.status in (before.status, IN_DOUBT)
    assert after.error or not before.error


@pytest.mark.parametrize(
    ("alert", "checks", "status"),
    [
        (Message("Ladataan...", "alert", fresh=True), (SAVED,), DONE),
        (Message("Ladataan...", "alert", fresh=True), (), IN_DOUBT),
        (Message("Ladataan...", "error", fresh=True), (SAVED,), IN_DOUBT),
        (Message("Ladataan...", "alert", warns=True, fresh=True), (SAVED,), IN_DOUBT),
        (Message("Saldo ei riitä", "alert", fresh=True), (SAVED,), IN_DOUBT),
    ],
)
def test_a_note_of_progress_is_no_new_alert_once_the_confirmation_has_come(alert, checks, status):
    assert judge(as_recorded(messages=(alert, Message("Saved", fresh=True)), checks=checks)).status == status


@pytest.mark.parametrize(("traits", "rule"), [((), "new dialog"), (("modal",), "")])
def test_a_dialog_that_was_not_recorded_fails_an_applications_last_step_though_that_is_no_write(traits, rule):
    action = Action("fill", values=("12,50",), is_last=True, recorded=Recorded(traits=frozenset(traits)))
    context = StepContext(action, SAVE, capabilities=Capabilities(requests=False))
    assert judge(Facts(context, Observation(modals=("Hinweis",)), LEXICON)).rule == rule
