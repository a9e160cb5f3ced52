"""Sends a step's input. `dispatch` picks the handler of its verb, and the other modules do the work."""
