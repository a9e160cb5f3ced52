"""Decides whether a step that was delivered did what it should."""
