"""Recordings of the Recorder in Chrome's DevTools, as flows."""
