"""Records a person who uses the application.

`watcher` runs the rest. `tracker` pairs each input event with the tree as it stood just before. `pointer`, `keyboard`,
`edits` and `windows` decide what the events amount to, `actions` builds each UserAction, and `queue` holds them until
they are asked for.
"""
