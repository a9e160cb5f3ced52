"""The commands, and how their results are shown."""

DAEMON_MODULE = "refrain.cli.host"  # `python -m` runs it as a session's daemon
