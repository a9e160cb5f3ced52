"""Chromium: Playwright launches it and owns frames, dialogs and downloads; CDP and in-page scripts do the steps."""
