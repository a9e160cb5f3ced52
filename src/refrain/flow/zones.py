"""Time zones, by their names in the IANA database."""

from __future__ import annotations

import datetime

from refrain.errors import Code, RefrainError


def zone_named(name: str) -> datetime.tzinfo:
    """Raises for an unknown name.

    Python reads the system's zone data, or else the package `tzdata`, as it must on Windows
    (https://docs.python.org/3/library/zoneinfo.html#data-sources).
    """
    import zoneinfo  # slow to load, and most flows name no zone

    try:
        return zoneinfo.ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        known = sorted(zoneinfo.available_timezones())
        alike = [each for each in known if each.lower().rpartition("/")[2] == name.lower().rpartition("/")[2]]
        hint = f"Did you mean {alike[0]}?" if alike else "Name one such as Europe/Berlin or UTC."
        raise RefrainError(Code.INVALID_INPUT, f'"{name}" is no time zone.', hint) from None
