"""`refrain import` makes flows of recordings from the Recorder in Chrome's DevTools."""
