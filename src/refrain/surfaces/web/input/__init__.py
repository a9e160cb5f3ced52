"""Sends input to the browser. `dispatch.py` has the handler of each verb."""
