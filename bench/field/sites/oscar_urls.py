"""The shop's addresses are Oscar's own."""

from django.apps import apps

urlpatterns = apps.get_app_config("oscar").urls[0]
