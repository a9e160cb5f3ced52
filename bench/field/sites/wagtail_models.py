"""The models of the `home` app in Wagtail's project template."""

from django.db import models
from wagtail.fields import RichTextField
from wagtail.models import Page


class HomePage(Page):
    pass


class NoticePage(Page):
    audience = models.CharField(max_length=20, choices=[(name, name) for name in ("Everyone", "Staff", "Suppliers")])
    valid_until = models.DateField(null=True, blank=True)
    pinned = models.BooleanField(default=False)
    body = RichTextField(blank=True)

    content_panels = [*Page.content_panels, "audience", "valid_until", "pinned", "body"]  # noqa: RUF012
