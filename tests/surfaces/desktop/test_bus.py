"""Calls to a real D-Bus daemon."""

import asyncio
import signal
import subprocess

from refrain.surfaces.desktop.atspi.bus import BusConnection
from refrain.surfaces.desktop.atspi.calls import BusCall


def test_calls_outlast_a_peer_that_is_too_busy_to_read_them():
    async def ask(daemon):
        connection = await BusConnection.open(daemon.stdout.readline().strip())
        daemon.send_signal(signal.SIGSTOP)
        call = BusCall("/org/freedesktop/DBus", "org.freedesktop.DBus", "NameHasOwner", "s", ("org.freedesktop.DBus",))
        answers = [connection.send("org.freedesktop.DBus", call) for _ in range(2000)]
        daemon.send_signal(signal.SIGCONT)
        try:
            return await asyncio.gather(*answers)
        finally:
            await connection.close()

    with subprocess.Popen(["dbus-daemon", "--session", "--print-address"], stdout=subprocess.PIPE, text=True) as daemon:
        try:
            assert asyncio.run(ask(daemon)) == [True] * 2000
        finally:
            daemon.kill()
