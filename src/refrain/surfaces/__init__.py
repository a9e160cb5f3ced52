"""Things that can be looked at and acted on. `protocol` is all that the layers above know of them."""
