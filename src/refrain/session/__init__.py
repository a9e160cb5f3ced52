"""A live recording: commands come in, become steps, are taken, and are journalled. Start at `session.py`."""

# The variable in which a command carries what --stdin read. It looks like a secret's, but no secret has an empty name.
PIPED = "REFRAIN_SECRET_"
MOST_PIPED = 1_000_000  # bytes
