"""What a job trusts and shows on HTTPS connections, and what their failures mean. None of it is kept in a flow."""

from __future__ import annotations

import html
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from refrain.errors import Code, RefrainError

if TYPE_CHECKING:
    from cryptography.x509 import Certificate

# The bundles of systems hold old roots of this kind, about which a user can do nothing.
warnings.filterwarnings("ignore", "Parsed a serial number", module=__name__)

_PLAYWRIGHTS_PAGE = "Playwright client-certificate error: "
_MOST_BYTES = 4 * 1024 * 1024  # a system's whole bundle has about 200 KB
_UNCHECKED = "--ignore-https-errors skips the check for one run."
_UNTRUSTED = "its certificate is self-signed, or comes from an authority that the browser does not trust"
_TRUST = "Give that authority's certificate, or the site's own, with --ca-file or the `ca_file` setting"
_GIVE_ONE = "Give one that it accepts with --client-cert, or under [client_certs] in refrain.toml."
# By Chromium's names, and by the words of Playwright, which makes the connections where there is a client certificate.
_FAILURES = (
    ("CERT_AUTHORITY_INVALID", _UNTRUSTED, f"{_TRUST}. {_UNCHECKED}"),
    (
        "self.signed|unable to (verify|get).* certificate",
        _UNTRUSTED,
        f"{_TRUST}; from Python or a server, name that file in NODE_EXTRA_CA_CERTS too. {_UNCHECKED}",
    ),
    (
        "CLIENT_AUTH|alert.*(certificate|unknown ca)",
        "it wants a client certificate, and got none that it accepts",
        _GIVE_ONE,
    ),
    (
        "CERT_DATE_INVALID|certificate (has expired|is not yet valid)",
        "its certificate has expired, or is not valid yet",
        f"Check this machine's clock, or have the certificate renewed. {_UNCHECKED}",
    ),
    (
        "CERT_COMMON_NAME_INVALID|does not match certificate",
        "its certificate is for another name than the one in the address",
        f"Use a name that the certificate lists among its alternative names. {_UNCHECKED}",
    ),
    ("CERT_REVOKED", "its certificate has been revoked", "Tell whoever runs the site."),
    ("ERR_CERT_", "its certificate is not acceptable", f"Tell whoever runs the site. {_UNCHECKED}"),
    (
        "ERR_SSL_|SSL routines|SOCKET_NOT_CONNECTED",  # the last is how a refusal after a TLS 1.3 handshake may show
        "no secure connection could be agreed",
        "It may speak only http://, use an outdated version of TLS, or want a certificate from --client-cert.",
    ),
)


@dataclass(frozen=True)
class ClientCert:
    cert: Path
    key: Path | None = None  # unless it is in the certificate's file
    origin: str = ""  # the only one that is shown it; if empty, the one that the job opens


@dataclass(frozen=True)
class Tls:
    ca_file: Path | None = None  # trusted besides what the browser trusts
    client_certs: tuple[ClientCert, ...] = ()  # of several for one origin, the first counts
    ignore_errors: bool = False

    def over(self, settings: Tls) -> Tls:
        """These options, with the settings for what they leave open."""
        return Tls(self.ca_file or settings.ca_file, self.client_certs + settings.client_certs, self.ignore_errors)

    @property
    def options(self) -> list[str]:
        """The names of the options that it stands for."""
        given = {"ca-file": self.ca_file, "client-cert": self.client_certs, "ignore-https-errors": self.ignore_errors}
        return [name for name, value in given.items() if value]


def failure_in(page: str) -> str:
    """With a client certificate Playwright makes the connections, and answers a failure with a page and HTTP 503."""
    is_its_page = page.startswith(_PLAYWRIGHTS_PAGE)
    return html.unescape(page.removeprefix(_PLAYWRIGHTS_PAGE).replace("<br>", "")).strip() if is_its_page else ""


def explained(failure: str) -> tuple[str, str] | None:
    """The cause and the fix, if this is a failure of TLS."""
    return next(((cause, hint) for pattern, cause, hint in _FAILURES if re.search(pattern, failure)), None)


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise RefrainError(Code.INVALID_INPUT, f"{path}: {error.strerror}.", "Check the path.") from None
    if len(content) > _MOST_BYTES:
        raise RefrainError(Code.INVALID_INPUT, f"{path} has over 4 MiB.", "Name a file of certificates.")
    return content


def read_certificates(path: Path) -> list[Certificate]:
    """Reads them as PEM, DER or PKCS #7, which are the forms that authorities hand out."""
    from cryptography import x509  # slow to load, and most jobs never need it
    from cryptography.hazmat.primitives.serialization import pkcs7

    content = read_file(path)
    try:
        if b"-----BEGIN PKCS7" in content:
            return pkcs7.load_pem_pkcs7_certificates(content)
        if b"-----BEGIN" in content:
            return x509.load_pem_x509_certificates(content)
        if path.suffix.lower() in (".p7b", ".p7c"):
            return pkcs7.load_der_pkcs7_certificates(content)
        return [x509.load_der_x509_certificate(content)]
    except ValueError:
        hint = "Name a .pem, .crt, .cer or .p7b file."
        raise RefrainError(Code.INVALID_INPUT, f"{path} holds no certificate that can be read.", hint) from None


def as_pem(certificates: list[Certificate]) -> bytes:
    from cryptography.hazmat.primitives.serialization import Encoding

    return b"".join(each.public_bytes(Encoding.PEM) for each in certificates)
