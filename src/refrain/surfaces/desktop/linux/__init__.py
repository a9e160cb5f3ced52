"""Starting and ending programs on Linux, and the private desktop."""
