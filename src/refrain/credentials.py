"""Finds the credentials that a text shows by its form alone: keys of well-known shapes, and tokens in addresses."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

MASK = re.compile(r"\[secret:(\w+)\]")
_KEY = re.compile(
    r"""(?:(?<![A-Za-z0-9])|(?<=%[0-9A-F]{2}))(?:
        (?:[sr]k_(?:live|test)|whsec|gh[pousr]|npm|hf|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api)_[A-Za-z0-9]{16,}
      | (?:sk|glpat|xox[abeprs]|xapp|sq0(?:atp|csp))-(?=[\w-]{0,80}[A-Z]|[\w-]{0,80}[a-z0-9]{20})[\w-]{16,}
      | (?:github_pat_|AIza|GOCSPX-|ya29\.|pypi-AgE|ATATT3)[\w-]{20,}
      | A[KS]IA[0-9A-Z]{16}(?!\w)
      | SG\.[\w-]{16,}\.[\w-]{16,}
      | (?<![_-])eyJ[\w-]{8,4000}\.[\w-]{8,}\.[\w-]*
      | (?<=Bearer\ )(?=[\w.~+/-]{0,80}\d)[\w.~+/-]{16,}=*
      | (?<=hooks\.slack\.com/services/)\w+/\w+/\w{16,}
    ) | -----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY[A-Z ]{0,8}-----(?:[\w\s+/=:,]|\\n|-(?!-))+(?:-----END\ [A-Z ]+-----)?""",
    re.VERBOSE | re.ASCII,
)
_USER_INFO = re.compile(r"://[^\s/:@\[]{0,200}:([^\s/@\[{][^\s/]{0,500})@")
_IN_PATH = re.compile(r"(?i)/(?:token|magic[\w-]{0,8}|[a-z_-]{0,20}reset[a-z_-]{0,20})/(?:\w{1,12}/)?([\w.~=-]{16,})")
# The second is a pair of an address that is itself a value in another, as in ?next=%2Fhome%3Ftoken%3D...
_PAIRS = (
    re.compile(r"""[?&#;]([\w.-]{1,60})=(?=([^\s?&#;"'<>\\\[\]{}()…]{1,8000}))"""),
    re.compile(r"(?i)%(?:3F|26|23)([\w.-]{1,60})%3D(?=((?:[\w.~+*-]|%(?!2[36]|3F)\w\w){1,8000}))"),
)

# The names of query keys, in lower case and without separators. Programmers choose the same in every country.
_SESSION = re.compile(
    r"[cx]srf|nonce$|sess(?:ion)?(?:id|key)$|^(?:sid|session|form(?:key|hash))$"
    r"|(?:authenticity|request|verification|form|session)token$"
)
_PASSWORD = re.compile(r"(?:password|passwd|pwd)\d?$|^(?:pw|pass)$")
_NAMED = re.compile(
    r"(?:token|secret|signature|credentials?|jwt|hmac|(?:api|access|auth|app|private|secret|subscription|license)key)$"
    r"|^(?:sig|auth|authorization|bearer|saml(?:response|art))$"
)
_PAGING = re.compile(r"(?:page|next|continuation|pagination|sync|skip|delta)token$")
_AMBIGUOUS = re.compile(r"key|code|ticket|sid|session|auth")  # also the keys of records, products and shops
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PLAIN = re.compile(r"[A-Za-z]{1,10}|[a-z]+(?:[_-][a-z]+){1,2}|.{1,5}|0x[0-9a-fA-F]{40}")  # a word, or a coin's address


@dataclass(frozen=True)
class Credential:
    """Where one stands in a text."""

    name: str  # fit to be a secret's
    start: int
    end: int
    in_address: bool = True  # so it is percent-encoded

    def value_in(self, text: str) -> str:
        written = text[self.start : self.end]
        return unquote(written) if self.in_address else written


def credentials_in(text: str) -> list[Credential]:
    """Lists them from the left. None overlaps another."""
    found = [each for pattern in _PAIRS for hit in pattern.finditer(text) if (each := _of_pair(hit))]
    if "/" in text:
        found += [Credential("password", *hit.span(1)) for hit in _USER_INFO.finditer(text)]
        found += [Credential("token", *hit.span(1)) for hit in _IN_PATH.finditer(text) if _is_random(hit[1])]
    found += [Credential("api_key", *hit.span(), in_address=False) for hit in _KEY.finditer(text)]
    apart: list[Credential] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not apart or each.start >= apart[-1].end:
            apart.append(each)
    return apart


def mask_of(name: str) -> str:
    return f"[secret:{name}]"


def mask_credentials(text: str) -> str:
    return with_masks(text, ((each.start, each.end, each.name) for each in credentials_in(text)))


def with_masks(text: str, places: Iterable[tuple[int, int, str]]) -> str:
    """Each place is a start, an end and a secret's name. They are in order, and apart."""
    pieces, at = list[str](), 0
    for start, end, name in places:
        pieces += [text[at:start], mask_of(name)]
        at = end
    return "".join([*pieces, text[at:]])


def is_session_key(key: str) -> bool:
    """Whether a query key is that of a CSRF token or a session's id."""
    return key == "_token" or bool(_SESSION.search(_bare(key)))


def is_secret_key(key: str) -> bool:
    """Whether the name of a query key is enough to say that its value is secret."""
    bare = _bare(key)
    is_named = is_session_key(key) or _PASSWORD.search(bare) or _NAMED.search(bare)
    return bool(is_named) and not (_PAGING.search(bare) or _AMBIGUOUS.fullmatch(bare))


def could_be_a_password(text: str) -> bool:
    """Whether it mixes characters as passwords do, and as names, numbers, codes, addresses and files do not."""
    if not re.fullmatch(r"\S{8,128}", text) or not re.search("[a-z]", text) or _UUID.fullmatch(text):
        return False
    if re.fullmatch(r"[0-9a-f]+|\w+://.*|.*\.[A-Za-z]{2,4}|.+@.+\.[A-Za-z]+", text):
        return False
    parts = re.split(r"[-_./:]", text)
    if parts[1:] and all(part.isalpha() or part.isdecimal() for part in parts):  # as in "Order-1042"
        return False
    return bool(re.search(r"[!#$%*?^~@]|[A-Z].*\d|\d.*[A-Z]|[a-z]\d+[a-z]", text))


def _of_pair(hit: re.Match[str]) -> Credential | None:
    key, written = hit[1], hit[2].rstrip(".,:")  # a sentence may go on after an address
    bare, value = _bare(key), unquote(written)
    if _AMBIGUOUS.fullmatch(bare):
        # OAuth sends its code with a state, and a session's id is long whatever its letters are.
        is_long = len(value) >= 20 and not _PLAIN.fullmatch(value)
        around = hit.string[max(0, hit.start() - 500) : hit.end(2) + 500]
        is_grant = is_long and bare == "code" and bool(re.search(r"[?&#;](?:session_)?state=", around))
        is_secret = _is_random(value, mixed_case=True) or (is_long and (is_grant or bare in ("sid", "session", "auth")))
    elif _PASSWORD.search(bare):
        is_secret = len(value) > 3 and value.lower() not in ("true", "false", "reset", "change", "changed", "wrong")
    else:
        is_secret = is_secret_key(key) and bool(value) and not _PLAIN.fullmatch(value)
    if not is_secret:
        return None
    name = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key), flags=re.ASCII).strip("_0123456789").lower()
    return Credential(name, hit.start(2), hit.start(2) + len(written))


def _bare(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


def _is_random(value: str, *, mixed_case: bool = False) -> bool:
    """Whether letters and digits, or small letters and capitals, take turns more often than in words and codes."""
    if len(value) < 16 or (mixed_case and value in (value.lower(), value.upper())):
        return False
    return len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])", value)) >= min(len(value) / 4, 12)
