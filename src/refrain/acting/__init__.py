"""Takes one step, recorded or replayed, on any surface. Start at `step.py`."""
