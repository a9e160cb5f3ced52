"""Decides whether two hosts belong to one site, by the public suffix list."""

from __future__ import annotations

import functools
import ipaddress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removesuffix(".")


def same_site(host: str, other: str) -> bool:
    """Says whether they are under one registered domain. An IP address, or a name like localhost, stands alone."""
    if host == other:
        return True
    # A registered domain has at least two labels, so most pairs are told apart without the list.
    if host.split(".")[-2:] != other.split(".")[-2:] or _is_ip_address(host) or _is_ip_address(other):
        return False
    domain = _suffix_list().privatesuffix(host)
    return domain is not None and domain == _suffix_list().privatesuffix(other)


@functools.cache
def _suffix_list() -> PublicSuffixList:
    from publicsuffixlist import PublicSuffixList  # slow to build, and most jobs stay on one host

    return PublicSuffixList()


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
