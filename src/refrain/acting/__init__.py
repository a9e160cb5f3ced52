"""Takes one step, recorded or replayed, on any surface. `actor.py` is the way in, and `step.py` has the stages."""
