"""A live recording: commands come in, become steps, are taken, and are journalled. Start at `session.py`."""
