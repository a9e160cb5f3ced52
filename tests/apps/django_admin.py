"""The real Django admin, over a small shop. What it did is read from its database."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from tests.apps.server import CACHE, PASSWORD, Server

OLD_DJANGO = CACHE / "django-2.2"
SIGN_IN = [("fill", "label=Username", "ops"), ("fill", "label=Password", PASSWORD), ("click", "text=Log in")]


class DjangoAdmin(Server):
    def __init__(self, folder, *, old=False, delay=0.0):
        """`delay` is the most that each response is held back, at random, in seconds."""
        folder.mkdir(parents=True)
        self.database = folder / "db.sqlite3"
        env = os.environ | {"SHOP_DB": str(self.database), "SHOP_PASSWORD": PASSWORD, "SHOP_DELAY": str(delay)}
        env["PYTHONPATH"] = str(OLD_DJANGO) if old else ""
        self.start([sys.executable, Path(__file__).with_name("shop") / "serve.py", "PORT"], folder / "log", env)
        self.admin = f"{self.url}/admin/"

    def query(self, sql, *values):
        with closing(sqlite3.connect(self.database, timeout=30)) as database, database:
            return database.execute(sql, values).fetchall()

    def groups(self):
        return [name for (name,) in self.query("select name from auth_group order by id")]
