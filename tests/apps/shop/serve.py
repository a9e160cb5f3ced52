"""Serves the shop's admin on the given port, with a new database. Runs on Django 2.2 and 5.2."""

import os
import random
import sys
import time

import django
from django.conf import settings

CONTRIB = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]
settings.configure(
    SECRET_KEY="only for tests",
    ALLOWED_HOSTS=["127.0.0.1", "localhost"],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    USE_TZ=True,
    TIME_ZONE="UTC",
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": os.environ["SHOP_DB"]}},
    INSTALLED_APPS=[*(f"django.contrib.{name}" for name in CONTRIB), "office"],
    MIGRATION_MODULES=dict.fromkeys(CONTRIB),
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()
urlpatterns = []


def serve():
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.management import call_command
    from django.core.servers.basehttp import run
    from django.core.wsgi import get_wsgi_application
    from django.urls import path
    from office.models import Product

    urlpatterns.append(path("admin/", admin.site.urls))
    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser("ops", "ops@example.com", os.environ["SHOP_PASSWORD"])
    for name in ("Anvil", "Anvil stand", "Bellows", "Bell", "Chisel"):
        Product.objects.create(name=name)
    application, delays = StaticFilesHandler(get_wsgi_application()), random.Random(1)

    def delayed(environ, start_response):
        time.sleep(delays.uniform(0, float(os.environ["SHOP_DELAY"])))
        return application(environ, start_response)

    run("127.0.0.1", int(sys.argv[1]), delayed, threading=True)


serve()
