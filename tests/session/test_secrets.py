import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from refrain.home import home
from refrain.vault import Secret, Vault
from tests.support.leaks import leaks
from tests.support.site import Answer, redirect

CANARY = 'Can"ary 9&x/é'
LEAKY = {
    "/": """<h1>Sign in</h1><form action=/in><label>User <input name=user></label>
        <label>Pass phrase <input type=password name=userPass></label><label>Token <input name=token></label>
        <button>Sign in</button></form>""",
    "/in": lambda request: (
        f"<h1>Hello</h1><p role=status>You typed {request.query['userPass'].replace('&', '&amp;')}</p>"
        "<button onclick=\"tell(new URLSearchParams(location.search).get('userPass'))\">Go on</button>"
    ),
}


def written(shell):
    files = [path for folder in (Path(home()), shell.folder) for path in folder.rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files).decode(errors="replace") + "".join(shell.transcript)


def test_a_typed_password_becomes_a_secret_and_shows_nowhere_even_if_the_site_echoes_it(inline, site):
    site.serve(LEAKY)
    inline.open(site.url)
    inline.browser("fill", "label=User", CANARY)  # the wrong field, by mistake
    inline.fails("fill", "#typo", CANARY, "--timeout", "100ms")
    assert 'the secret "user_pass"' in inline.browser("fill", "[type=password]", CANARY).err
    inline.browser("fill", "label=User", "ops")
    assert "••••" in inline.browser("snapshot").out
    inline.fails("get", "value", "[type=password]")
    inline.browser("press", "Enter")
    for look in (
        ("snapshot",),
        ("get", "url"),
        ("get", "text", "p", "--into", "said", "--save", "said.json"),
        ("status",),
    ):
        inline.browser(*look)
    inline.browser("click", "text=Go on")
    assert "ary" not in written(inline)
    assert '<secret name="user_pass"/>' in inline.close()

    inline.env["REFRAIN_SECRET_USER_PASS"] = "Another canary!"
    assert inline.replay("--json").data["outputs"] == {"said": "You typed [secret:user_pass]"}
    assert site.told == [CANARY, "Another canary!"]
    site.pages = LEAKY | {"POST /told": Answer(status=500)}
    inline.replay_fails()
    assert "anary" not in written(inline) and "ary+9" not in written(inline)


def test_a_declared_secret_is_used_by_name(inline, site):
    site.serve("<label>Token <input id=f></label><button onclick='tell(f.value)'>Save</button>")
    assert "REFRAIN_SECRET_TOKEN" in inline.fails("open", site.url, "--secret", "token")["hint"]
    inline.env["REFRAIN_SECRET_TOKEN"] = "canary-token"
    inline.open(site.url, "--secret", "token")
    inline.browser("fill", "#f", "Bearer {{ token }}")
    assert inline.browser("get", "value", "#f").out == "Bearer [secret:token]\n"
    assert "only a mask" in inline.fails("fill", "#f", "Bearer [secret:token]")["message"]
    inline.browser("click", "text=Save")
    assert 'value="Bearer {{ token }}"' in inline.close()
    assert site.told == ["Bearer canary-token"] and "canary" not in written(inline)


def test_a_parameter_typed_into_a_password_field_becomes_a_secret(inline, site):
    site.serve(LEAKY)
    top = inline.record(site.url, ("fill", "[type=password]", "canary-1"), pw="canary-1")
    assert '<secret name="pw"/>' in top and "<param" not in top and "canary" not in written(inline)


def test_a_password_that_is_the_sites_own_word_does_not_end_up_in_addresses(inline, site):
    site.serve({"/admin/": LEAKY["/"], "/admin/users": "<h1>Users</h1>"})
    top = inline.record(f"{site.url}/admin/", ("fill", "[type=password]", "admin"), ("goto", "/admin/users"))
    assert '<goto url="/admin/users"/>' in top and 'value="{{ user_pass }}"' in top


KEY, OTHER, CSRF = "c4naryZq81xT0pQ7", "0therC4naryLm55vB2", "csrfC4naryXw7Tt0pQ5vLm3K"
SHAPED = "ghp_c4naryShapedZq81xT0pQ7"
SETTINGS = """<h1>Settings</h1><label>API-Schlüssel <input id=a value=oldC4nary77></label><label>Header <input id=b></label>
    <label>Tenant token <input id=c></label><label>Token count <input id=d></label><label>PIN code <input id=e></label>
    <p role=status id=said></p><button onclick="tell([a, b, c, d, e].map((it) => it.value).join('|'));
    said.textContent = 'Saved ' + a.value">Save</button>"""


def test_keys_in_plain_fields_become_secrets_and_other_values_do_not(inline, site):
    site.serve(SETTINGS)
    fills = zip("abcde", (KEY, f"Bearer {SHAPED}", OTHER, "4096", "560001"), strict=True)
    inline.open(site.url, tenant=OTHER)
    for field, text in fills:
        inline.browser("fill", f"#{field}", text)
    inline.browser("click", "text=Save")
    inline.browser("snapshot")
    assert not leaks(inline, KEY, OTHER, SHAPED, "oldC4nary77")
    top = inline.close()
    assert "needs --set tenant=..., $REFRAIN_SECRET_API_KEY, $REFRAIN_SECRET_API_KEY_2" in inline.transcript[-1]
    assert all(f'value="{text}"' in top for text in ("Bearer {{ api_key_2 }}", "4096", "560001"))

    inline.env |= {"REFRAIN_SECRET_API_KEY": OTHER[::-1], "REFRAIN_SECRET_API_KEY_2": SHAPED}
    inline.replay("--verbose", tenant=KEY[::-1])
    assert site.told[1] == f"{OTHER[::-1]}|Bearer {SHAPED}|{KEY[::-1]}|4096|560001"
    assert not leaks(inline, KEY, OTHER, SHAPED, KEY[::-1], OTHER[::-1])


def test_a_field_that_only_keeps_autofill_away_is_no_password(inline, site):
    site.serve("""<label>Owner <input id=a role=combobox autocomplete=new-password></label>
        <label>City <input id=b autocomplete=new-password></label>
        <label>Choose one <input id=c name=new_pass autocomplete=new-password></label>""")
    top = inline.record(site.url, ("fill", "#a", "Kay Lee"), ("fill", "#b", "Leeds"), ("fill", "#c", KEY))
    assert re.findall(r'value="(.*?)"', top) == ["Kay Lee", "Leeds", "{{ new_pass }}"]


def test_a_repair_keeps_a_password_that_is_a_parameter_as_one(inline, site):
    site.serve("<label>Start with <input id=p type=password></label>")
    inline.write(site.url, '<fill name="Gone" value="{{ initial }}"/>', '<param name="initial"/>')
    inline.replay("--hand-over", "--timeout", "100ms", ok=False, initial=KEY)
    inline.browser("fill", "#p", "{{ initial }}")
    inline.browser("resume", "--out", "flow.xml", "--force")
    assert 'name="Start with" value="{{ initial }}"' in inline.flow and "<secret" not in inline.flow
    assert not leaks(inline, KEY)


def test_tokens_in_addresses_reach_no_file_and_the_flow_still_replays(inline, site):
    def pages(csrf):
        return {
            "/": lambda request: redirect(f"/home;jsessionid={csrf}#access_token={csrf}x"),
            f"/home;jsessionid={csrf}": f"<h1>Home</h1><a href='/edit?id=7&_token={csrf}'>Edit</a>",
            "/edit": f"""<h1>Edit</h1><form method=post action='/save;jsessionid={csrf}?csrf={csrf}'>
                <input type=hidden name=_token value={csrf}><button id=b{csrf}>Save</button></form>""",
            f"POST /save;jsessionid={csrf}": f"<h1>Saved</h1><p id=key>Your key is {SHAPED}.</p><a href=/s?token={OTHER}>Share</a>",
            "/use": lambda request: (
                f"""<label>Code <input id=f></label>
                <button onclick="tell('{request.query["sig"]} ' + f.value)">Use</button>"""
            ),
        }

    site.serve(pages(CSRF))
    inline.open(f"{site.url}/?api_key={KEY}", "--verbose")
    for step in (("click", "text=Edit"), ("click", "text=Save"), ("snapshot",), ("status",)):
        inline.browser(*step)
    assert not leaks(inline, KEY, CSRF, SHAPED, OTHER)
    inline.browser("get", "text", "#key")
    inline.transcript.clear()
    inline.browser("goto", f"{site.elsewhere}/use?sig=a%2Bb%2F{OTHER}%3D")
    inline.browser("fill", "#f", SHAPED)
    inline.browser("click", "text=Use")
    assert not leaks(inline, KEY, CSRF, SHAPED, OTHER)
    assert "/?api_key={{ api_key }}" in inline.close()
    assert "needs $REFRAIN_SECRET_API_KEY, $REFRAIN_SECRET_SIG\n" in inline.transcript[-1]
    assert not leaks(inline, KEY, CSRF, SHAPED, OTHER)

    site.serve(pages(CSRF[::-1]))
    inline.env |= {"REFRAIN_SECRET_API_KEY": KEY, "REFRAIN_SECRET_SIG": f"a+b/{OTHER}="}
    assert inline.replay("--strict", "--json").data["healed"] == []
    assert site.told == [f"a+b/{OTHER}= {SHAPED}"]
    assert not leaks(inline, KEY, CSRF[::-1], OTHER)


@given(st.text(st.characters(codec="utf-8"), min_size=6, max_size=20).filter(lambda text: len(text.strip()) > 5))
def test_any_secret_is_masked_plain_and_url_encoded(value):
    from urllib.parse import quote, quote_plus

    vault = Vault()
    vault.add(Secret("x", value))
    for spelling in (value.strip(), quote(value.strip(), safe=""), quote_plus(value.strip())):
        assert vault.mask(spelling) == "[secret:x]"
    assert repr(Secret("x", value)) == "Secret(name='x')"
