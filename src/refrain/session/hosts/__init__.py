"""Where a session runs: in a daemon that commands are sent to, or embedded in the caller's process."""
