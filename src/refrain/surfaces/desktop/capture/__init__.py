"""Records a person who uses the application. Start with `watcher`."""
