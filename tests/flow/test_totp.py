"""One-time codes, for the keys and addresses that real providers give."""

import asyncio
import base64
import hmac
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.acting.totp import wait_for_code
from refrain.errors import RefrainError
from refrain.files import state_folder
from refrain.flow import template
from refrain.flow.model import Step

KEY = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"  # of the examples in RFC 6238, whose code at second 59 is 94287082


def code(seed, moment):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: moment)
        return template.render("{{ seed | totp }}", {"seed": seed})


@pytest.mark.parametrize(
    ("algorithm", "length", "wanted"),
    [("SHA1", 20, "07081804"), ("SHA256", 32, "68084774"), ("SHA512", 64, "25091201")],
)
def test_the_examples_of_rfc_6238(algorithm, length, wanted):
    key = base64.b32encode((b"1234567890" * 7)[:length]).decode()
    assert code(f"otpauth://totp/x?secret={key}&algorithm={algorithm}&digits=8", 1111111109) == wanted


@pytest.mark.parametrize(
    "seed",
    [
        KEY,
        " gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n",
        "GEZD-GNBV-GY3T-QOJQ-GEZD-GNBV-GY3T-QOJQ",
        f"otpauth://totp/Some+Company%3ame%40example.net?secret={KEY.lower()}&issuer=Microsoft",
        f"otpauth://totp/Example:me@example.net?secret={KEY}&issuer=Microsoft",
        f"otpauth://totp/Slack%20(Example):me@example.net?secret={KEY}&issuer=Slack",
        f"otpauth://totp/player?secret={KEY}&issuer=RuneScape&algorithm=sha1&digits=6&period=30",
        f"otpauth://totp/Team #1: me?issuer=A&B&issuer=C&secret={KEY}&algorithm=SHA-1&period=&image=https://example.net/a",
        f"apple-otpauth://TOTP/示例?Secret={KEY}",
    ],
)
def test_a_seed_is_read_as_providers_write_it(seed):
    assert code(seed, 59) == "287082"


@given(
    st.binary(min_size=10, max_size=64),
    st.sampled_from(["sha1", "sha224", "sha256", "sha384", "sha512"]),
    st.integers(1, 600),
    st.integers(6, 10),
    st.integers(0, 2**33),
)
def test_any_period_algorithm_and_length_give_the_code_of_the_rfc(key, algorithm, period, digits, moment):
    digest = hmac.digest(key, (moment // period).to_bytes(8), algorithm)
    number = int.from_bytes(digest[digest[-1] % 16 :][:4]) % 2**31
    query = f"secret={base64.b32encode(key).decode()}&algorithm={algorithm}&period={period}&digits={digits}"
    assert code(f"otpauth://totp/x?{query}", moment) == f"{number:010}"[-digits:]


def test_a_code_of_steam_has_five_signs():
    assert code(f"otpauth://totp/Steam:me?secret={KEY}&encoder=steam&digits=5", 59) == "PV9M4"


@pytest.mark.parametrize(
    ("seed", "words"),
    [
        ("", "neither"),
        ("Canary-1!", "neither"),
        ("otpauth://totp/Canary?issuer=x", "neither"),
        (f"otpauth://hotp/Canary?secret={KEY}&counter=1", "counter"),
        (f"otpauth://totp/x?secret={KEY}&algorithm=Canary", "algorithm"),
        (f"otpauth://totp/x?secret={KEY}&period=0", "period"),
        (f"otpauth://totp/x?secret={KEY}&digits=11", "digits"),
    ],
)
def test_a_bad_seed_is_explained_and_not_shown(seed, words):
    with pytest.raises(RefrainError, match=words) as error:
        code(seed, 59)
    assert "Canary" not in error.value.message and KEY not in error.value.message


def typed_at(monkeypatch, now, period, steps):
    """Gives the moment at which each of the steps gets its code. Each is a text, and whether a replay takes it."""
    moments, clock = [], [now]

    async def sleep(seconds):
        clock[0] += seconds

    monkeypatch.setattr(time, "time", lambda: clock[0])
    monkeypatch.setattr(asyncio, "sleep", sleep)
    values = {"seed": f"otpauth://totp/x?secret={KEY}&period={period}"}
    for text, is_replay in steps:
        asyncio.run(wait_for_code(Step("fill", values=(text,)), values, unused=is_replay))
        moments.append(clock[0])
    return moments


@pytest.mark.parametrize(
    ("period", "now", "moments"),
    [(30, 610, [610, 630, 660]), (60, 628, [628, 660, 720]), (60, 658, [660, 720, 780]), (10, 608, [610, 620, 630])],
)
def test_each_run_waits_for_a_code_of_its_own_by_the_period_of_the_seed(monkeypatch, period, now, moments):
    assert typed_at(monkeypatch, now, period, [("{{ seed | totp }}", True)] * 3) == moments
    assert len(list(state_folder("totp").iterdir())) == 1


def test_a_replay_does_not_type_the_code_that_its_recording_has_used(monkeypatch):
    steps = [("{{ seed | totp }}", is_replay) for is_replay in (False, False, True)]
    assert typed_at(monkeypatch, 610, 30, steps) == [610, 610, 630]


def test_the_boxes_of_one_code_do_not_wait_for_each_other(monkeypatch):
    steps = [(f"{{{{ (seed | totp)[{box}] }}}}", True) for box in (0, 1)] * 2
    assert typed_at(monkeypatch, 610, 30, steps) == [610, 610, 630, 630]
