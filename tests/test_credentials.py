"""What counts as a credential by its form or its label, and how it is masked."""

import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refrain.credentials import could_be_a_password, mask_credentials
from refrain.lexicon import load_lexicon
from refrain.lexicon.secrets import names_a_secret, takes_a_secret
from refrain.lexicon.text import shorten
from refrain.targeting.similarity import address_likeness
from refrain.vault import Secret, Vault

RANDOM = "Zq81c4naryXw7Tt0pQ5vLm3K"
UUID = "3f2b8c1e-9d4a-4f6b-8a2e-7c5d1e0f9b3a"
COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"


@pytest.mark.parametrize(
    "text",
    [
        *(f"/a?b=1&{key}=@@&c=2" for key in ("token", "_token", "api_key", "apiKey", "key", "X-Amz-Signature", "sig")),
        *(f"/a?{key}=@@" for key in ("_wpnonce", "csrfmiddlewaretoken", "PHPSESSID", "sid", "pw", "client_secret")),
        "/done#access_token=@@&token_type=bearer",
        "/#/home?id_token=@@",
        "/cart;jsessionid=@@?item=3",
        "/back?code=@@&state=1",
        "/in?next=/home?token=@@",
        "/in?next=%2Fhome%3Fa%3D1%26token%3D@@%26b%3D2",
        "/a?b=1&amp;token=@@",
        "https://ops:@@@shop.example/",
        "/password/reset/@@/",
        "Authorization: Bearer @@",
        "It went to /a?token=@@. Then it stopped.",
    ],
)
def test_a_token_is_masked_and_the_rest_of_its_text_stays(text):
    before, _, after = text.partition("@@")
    masked = mask_credentials(before + RANDOM + after)
    assert masked.startswith(f"{before}[secret:") and masked.endswith(f"]{after}") and "c4nary" not in masked
    assert mask_credentials(masked) == masked


@pytest.mark.parametrize("prefix", ["sk_live_", "ghp_", "glpat-", "xoxb-12-", "sk-proj-", "AIza", "eyJhbGciOiJI."])
def test_a_key_of_a_well_known_shape_is_masked(prefix):
    key = prefix + RANDOM + ".abc" * prefix.endswith(".")
    assert mask_credentials(f'Use "{key}" now') == 'Use "[secret:api_key]" now'


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"/a?{pair}"
            for pair in ("key=PROJ-1042", "sort_key=name", "keyword=c4nary81", "token=ETH", "token_count=9")
        ),
        *(f"/a?{pair}" for pair in (f"id={UUID}", f"key={UUID}", f"commit={COMMIT}", f"pageToken={RANDOM}", "sid=17")),
        *("/a?code=SUMMER-2027-BERLIN-0001", "/a?password=reset", "/a?session=morning", "/a?token={{ token }}"),
        *(
            f"/orders/{UUID}",
            "/reset/all-filters-of-this-page",
            "https://shop.example:8443/@kay",
            "task_live_dashboard",
        ),
        *("sk-learn-is-a-python-library", "SK-2027-000000001042", "Bearer instruments-and-bonds", COMMIT),
    ],
)
def test_ordinary_data_stays(text):
    assert mask_credentials(text) == text


SECRET_LABELS = """API key|Your API-Key *|api_key|apiKey|Stripe secret key (live)|GitHub token|access_token|Client secret|pw
|user_pw|pass|password2|Card PIN|Initial password|Kennwort|Startpasswort|API-Schlüssel|Clé d'API|Clave de API|Jeton|密钥
|API 密钥|APIキー|API 키|Ключ API|Hasło|Wachtwoord|mot_de_passe|settings[smtp_password]"""
OTHER_LABELS = """Keyword|Sort key|Key|Token count|Max tokens|API key name|Name of the token|PIN code|Pincode|ZIP / PIN
|Password hint|Secret Santa|Secretary|Boarding pass|Passenger|Passport|token_type|Search API keys|Nom du jeton|密钥名称
|トークン数|Passworthinweis|Order number|Shipping|Access key ID|Token symbol|Foreign key|Key account"""


def test_a_label_names_a_secret_only_if_the_value_is_one():
    lexicon = load_lexicon()
    assert [label for label in SECRET_LABELS.split("|") if not names_a_secret(label.strip(), lexicon)] == []
    assert [label for label in OTHER_LABELS.split("|") if names_a_secret(label.strip(), lexicon)] == []
    assert takes_a_secret(("Recovery phrase",), "apple river stone candle", lexicon)
    assert not takes_a_secret(("What went wrong with your API key",), "it was refused twice today", lexicon)


def test_what_could_be_a_password():
    assert all(map(could_be_a_password, ["c4nary-Zq81", "Winter2027", "open!sesame", "tr0ub4dor"]))
    ordinary = ["Kay Lee", "Order-1042", "kay@shop.example", "Scan-4108.pdf", "customer17", UUID, COMMIT, "Johannes"]
    assert list(filter(could_be_a_password, ordinary)) == []


def holding(value):
    vault = Vault()
    vault.add(Secret("x", value))
    return vault


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.sampled_from("aZ7 &<>\"'\\/%+é密😀"), min_size=6, max_size=16).filter(lambda it: len(it.strip()) > 5))
def test_a_secret_is_masked_however_it_is_escaped(value):
    vault, value = holding(value), value.strip()
    escaped = (quote(value), quote_plus(value), quote(quote(value)), html.escape(value), json.dumps(value)[1:-1])
    for spelling in (value, *escaped, html.escape(value).encode("ascii", "xmlcharrefreplace").decode()):
        assert vault.mask(f"({spelling})") == "([secret:x])"


@pytest.mark.parametrize("value", ["c4nary-Zq81", "correct horse battery staple"])
def test_a_secret_that_was_cut_short_is_masked(value):
    for limit in range(18, 6 + len(value)):
        assert holding(value).mask(shorten(f"It is {value} again", limit)).rstrip("…") == "It is [secret:x]"
    assert holding("c4nary-Zq81").mask("c4nar…") == "[secret:x]…"
    assert holding("Export2027").mask("Export…") == "Export…"


def test_a_text_that_only_starts_like_a_secret_is_not_taken_for_it():
    assert holding("project-alpha-key-4821x").mask("Open project-alpha") == "Open project-alpha"
    assert holding("https://h.example/in/4821xZq81").mask("https://h.example/help") == "https://h.example/help"
    assert holding("Zq81-2027-Spring").mask_typed("Zq81-2027-Summer") == "Zq81-2027-Summer"
    assert holding(f"ghp_{RANDOM}1").mask(f"ghp_{RANDOM}2 ghp_{RANDOM}1") == "[secret:api_key] [secret:x]"


def test_a_goal_that_holds_a_key_is_refused(cli):
    ran = cli.refrain("do", f"Enter ghp_{RANDOM}", "--url", "https://shop.example/", ok=False)
    assert ran.status == 2 and "--secret NAME" in ran.err and RANDOM not in ran.said


def test_outputs_lose_only_the_flows_own_secrets():
    vault = holding("sk_live_51Hc4naryZq81xT0pQ7")
    vault.add(Secret("pin", "482113"))
    vault.hide(Secret("pw", "Sommer"), in_outputs=True)
    kept = [f"/share?token={RANDOM}", f"sk_live_51H{RANDOM}", "Order 94821137", "Sommer"]
    assert vault.mask_outputs(kept) == kept and not set(vault.mask_all(kept)) & set(kept)
    with vault.for_row(["Sommer"]):
        assert vault.mask_outputs("sk_live_51Hc4na… 482113 Sommer") == "[secret:x]… [secret:pin] [secret:pw]"


def test_a_link_is_the_same_under_another_csrf_token_but_not_under_another_files_token():
    other = RANDOM[::-1]
    for link in ("/?_task=logout&_token=@@", "/cart;jsessionid=@@?item=3"):
        assert address_likeness(mask_credentials(link.replace("@@", RANDOM)), link.replace("@@", other)) == 1
    assert address_likeness(mask_credentials(f"/del?id=1&_token={RANDOM}"), f"/del?id=2&_token={RANDOM}") < 1
    assert address_likeness(mask_credentials(f"/file?token={RANDOM}"), f"/file?token={other}") == 0.8
