"""Piccolo Admin, a single-page application in Vue, with the films of its own demo. It installs from PyPI."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from tests.apps.install import pip
from tests.apps.server import CACHE, PASSWORD, Server

PACKAGES = ("aiosqlite==0.22.1", "pynacl", "pyotp", "qrcode", "piccolo==1.40.0", "piccolo_admin==1.14.0")
HOME = CACHE / "piccolo"
# The demo's own command has a fixed port, and keeps its database among its code.
SERVE = """
import sys, uvicorn
from piccolo.engine.sqlite import SQLiteEngine
from piccolo_admin.example import app, tables

database, password, port = sys.argv[1:]
engine = SQLiteEngine(path=database)
for table in tables.TABLE_CLASSES:
    table._meta._db = engine
tables.create_schema()
tables.populate_data()
tables.User.create_user_sync("ops", password, email="ops@example.com", admin=True, active=True)
uvicorn.run(app.APP, port=int(port))
"""


class PiccoloAdmin(Server):
    def __init__(self, folder: Path) -> None:
        pip(HOME, *PACKAGES)
        folder.mkdir(parents=True)
        self.database = folder / "db.sqlite3"
        command = [sys.executable, "-c", SERVE, self.database, PASSWORD, "PORT"]
        self.start(command, folder / "log", os.environ | {"PYTHONPATH": str(HOME)})

    def query(self, sql: str, *values: object) -> list[tuple[object, ...]]:
        with closing(sqlite3.connect(self.database, timeout=30)) as database, database:
            return database.execute(sql, values).fetchall()
