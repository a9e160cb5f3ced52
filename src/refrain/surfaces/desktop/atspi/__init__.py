"""The accessibility tree on Linux, spoken directly over D-Bus."""
