"""What the name that a programmer gave a request says about it: its RPC method, or the end of its path.

These are no part of the lexicon. They are the same in every language, and a user cannot add to them.
"""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

from refrain.lexicon.text import snake_case
from refrain.surfaces.observation import Request


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_READING = _words("""get search find fetch lookup autocomplete suggest suggestions typeahead describe retrieve browse
    poll longpoll longpolling ping pong heartbeat keepalive onchange negotiate""")
# In a path these may be nouns, or do more than they say: POST /list can make a list.
_READING_CALLS = _words("read list load query show view filter version count preview calculate validate")
_LISTENING = _words("subscribe unsubscribe sub unsub join connect connection hello init ack auth authenticate")
_FETCHING_PATHS = _READING_CALLS | _words("bus events data page grid table rows options info detail details")
_CHANGING = _words("""delete del remove destroy trash untrash approve unapprove reject accept decline deny toggle enable
    disable activate deactivate restore mark vote upvote unsubscribe cancel pay refund publish unpublish revoke rollback
    revert undo purge spam unspam unwatch unblock unlock""")
_WRITING = _CHANGING | _words("""create add new insert save saved store write update upsert modify set put patch unlink
    move copy confirm submit send post charge book archive assign register signup upload import execute exec run apply
    close complete claim reserve generate mutation increment next lock reset button""")
_LAYOUT = re.compile(
    r"(^|_)(layouts?|workspaces?|(view|tree|ui|grid|table)_state|prefs?|preferences?|widths?|sidebar)(_|$)"
)
_SEEN = re.compile(r"(^|_)(seen|dismiss(ed)?|tours?|tips?|welcome|onboarding|prefs?|preferences?|settings?)(_|$)")
_ANALYTICS = _words("""analytics telemetry beacon collect rum metrics track tracking pageview pageviews matomo piwik
    envelope vitals csp stats""")
_TRACKERS = re.compile(
    r"(^|\.)(google-analytics\.com|analytics\.google\.com|doubleclick\.net|sentry\.io|segment\.io|mixpanel\.com"
    r"|amplitude\.com|hotjar\.(com|io)|clarity\.ms|nr-data\.net|fullstory\.com|posthog\.com|plausible\.io"
    r"|browser-intake-[\w-]+\.(com|eu)|applicationinsights\.azure\.com|hm\.baidu\.com|mc\.yandex\.(ru|com))$"
)
_SIGNING_IN = re.compile(r"(^|_)(log_?in|sign_?in|log_?on|auth|authenticate|sessions?|token)(_|$)")
_POLLING = re.compile(r"(^|_)(long_?poll(ing)?|poll(ing)?|cometd?|sockjs|socket_io|signalr)(_|$)")
_FILLERS = _words("all json php aspx jsp do action ajax index")


def says_read(request: Request) -> bool:
    """Whether its name is enough to let it through unanswered: all that it calls is a fetch."""
    if request.asks_only:
        return True
    reading = _READING | _READING_CALLS if request.call else _READING
    reading |= _LISTENING if request.is_message else frozenset()
    is_plain = request.method == "POST" or request.is_message
    return is_plain and all(each & reading and not each & (_WRITING - reading) for each in _verbs(request))


def may_fetch(request: Request) -> bool:
    """Whether its name fits a fetch, provided that its answer is data."""
    return (
        request.method == "POST" and all(each & _FETCHING_PATHS for each in _verbs(request)) and not says_write(request)
    )


def says_write(request: Request) -> bool:
    is_by_method = request.method in ("PUT", "PATCH", "DELETE") or request.call.startswith("mutation")
    return is_by_method or any(each & _WRITING for each in _verbs(request))


def says_change(request: Request) -> bool:
    """The same for a GET, where "new" or "update" is the address of a form. It must also say which record."""
    names_a_record = has_a_record(request.url)
    words = snake_case(f"{request.call} {urlsplit(request.url).query}")
    return names_a_record and (any(each & _CHANGING for each in _verbs(request)) or "add_to_cart" in words)


def has_a_record(url: str) -> bool:
    parts = urlsplit(url)
    return bool(parts.query or re.search(r"\d", re.sub(r"/v\d+/", "/", unquote(parts.path))))


def says_layout(request: Request) -> bool:
    """By its call, or by the end of its path. A PUT has the layout's own name after that."""
    last = urlsplit(request.url).path.strip("/").split("/")[-2 if request.method == "PUT" else -1 :]
    return request.method != "DELETE" and bool(_LAYOUT.search(snake_case(request.call or " ".join(last))))


def says_seen(request: Request) -> bool:
    """Whether its name fits a note that the user has seen something."""
    return bool(_SEEN.search(snake_case(_whole_name(request))))


def says_bookkeeping(request: Request) -> bool:
    is_named = re.search(r"(^|_)(checkpoints?|autosaves?|locks?|recents?)(_|$)", snake_case(_whole_name(request)))
    return bool(is_named) or says_seen(request) or says_draft(request)


def is_incidental(request: Request) -> bool:
    """Whether it looks like something that a page sends on the side."""
    return request.beacon or says_analytics(request) or says_layout(request)


def says_draft(request: Request) -> bool:
    return request.method == "POST" and bool(re.search("stash|draft", _whole_name(request).lower()))


def says_analytics(request: Request) -> bool:
    words = set(snake_case(_whole_name(request)).split("_"))
    return not request.document and request.method in ("GET", "POST") and bool(words & _ANALYTICS)


def says_poll(request: Request) -> bool:
    return bool(_POLLING.search(snake_case(f"{_whole_name(request)} {urlsplit(request.url).query}")))


def goes_to_a_tracker(request: Request) -> bool:
    return not request.own_site and bool(_TRACKERS.search(urlsplit(request.url).hostname or ""))


def says_sign_in(request: Request) -> bool:
    return bool(_SIGNING_IN.search(snake_case(_whole_name(request)))) and not says_write(request)


def _whole_name(request: Request) -> str:
    return f"{urlsplit(request.url).path} {request.call}"


def _verbs(request: Request) -> list[set[str]]:
    """For each thing that it calls, the words of the name's last part: `sale.order.search_read` searches and reads."""
    found = []
    for name in request.call.split() or ["" if request.is_message else urlsplit(request.url).path]:
        parts = [snake_case(each) for each in re.split("[./:]", name) if not re.search(r"\d", each)]
        last = next((each for each in reversed(parts) if each and each not in _FILLERS), "")
        found.append(set(last.replace("on_change", "onchange").split("_")))
    return found
