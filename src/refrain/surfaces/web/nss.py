"""Makes Chromium on Linux trust further authorities, for one run.

It reads neither /etc/ssl nor SSL_CERT_FILE, but only the NSS database in the home folder. So it gets a home folder
of its own, which differs from the user's in that database alone. Its switch for listing trusted keys is no
alternative: that passes any chain that merely includes the authority's certificate, under any name and date.
"""

from __future__ import annotations

import ctypes
import os
import shutil
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from refrain.errors import Code, RefrainError

_TRUST = b"CP,,"  # as an authority for servers, and as a server's own certificate
_DATABASE_FILES = ("cert9.db", "key4.db")  # not pkcs11.txt, which names the user's own folder
_in_use = threading.Lock()  # the library has one database open for the whole process


class _Item(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("data", ctypes.c_char_p), ("length", ctypes.c_uint))


def make_home(folder: Path, certificates: list[bytes]) -> None:
    """Fills an empty folder. The certificates are in DER."""
    own, database = Path(os.path.expanduser("~")), folder / ".pki/nssdb"
    database.mkdir(parents=True)
    with suppress(OSError):  # a service's user may have no home
        for entry in own.iterdir():
            if entry.name != ".pki":
                (folder / entry.name).symlink_to(entry)
    shared = Path(os.environ.get("XDG_DATA_HOME") or own / ".local/share", "pki/nssdb")
    if source := next((each for each in (own / ".pki/nssdb", shared) if os.path.exists(each / "cert9.db")), None):
        for name in _DATABASE_FILES:
            with suppress(FileNotFoundError):
                shutil.copyfile(source / name, database / name)
    with _in_use:
        _add(database, certificates)


def _add(database: Path, certificates: list[bytes]) -> None:
    """Does what `certutil -A` does, which is seldom installed. The library is, since Chromium needs it."""
    try:
        nss = ctypes.CDLL("libnss3.so")
    except OSError:
        raise _refused("libnss3.so is not installed") from None

    def pointer(name: str, *args: Any) -> ctypes.c_void_p:
        function = getattr(nss, name)
        function.restype = ctypes.c_void_p
        if not (address := function(*args)):
            raise _refused(f"{name} failed")
        return ctypes.c_void_p(address)

    def call(name: str, *args: Any) -> None:
        if getattr(nss, name)(*args):
            raise _refused(f"{name} failed")

    if nss.NSS_IsInitialized():
        raise _refused("this program uses NSS itself")
    with ExitStack() as stack:
        call("NSS_InitReadWrite", b"sql:" + os.fsencode(database))
        stack.callback(nss.NSS_Shutdown)
        slot, store = pointer("PK11_GetInternalKeySlot"), pointer("CERT_GetDefaultCertDB")
        stack.callback(nss.PK11_FreeSlot, slot)
        if nss.PK11_NeedUserInit(slot):
            call("PK11_InitPin", slot, None, b"")
        trust = (ctypes.c_uint * 3)()
        call("CERT_DecodeTrustString", trust, _TRUST)
        for number, der in enumerate(certificates):
            certificate = pointer("CERT_NewTempCertificate", store, ctypes.byref(_Item(0, der, len(der))), None, 0, 1)
            stack.callback(nss.CERT_DestroyCertificate, certificate)
            call("PK11_ImportCert", slot, certificate, ctypes.c_ulong(0), f"Refrain {number}".encode(), 0)
            call("CERT_ChangeCertTrust", store, certificate, trust)


def _refused(cause: str) -> RefrainError:
    hint = "Do without a CA file, after `certutil -d sql:$HOME/.pki/nssdb -A -t C,, -n NAME -i FILE`."
    return RefrainError(Code.BROWSER_UNAVAILABLE, f"The browser could not be made to trust the CA: {cause}.", hint)
