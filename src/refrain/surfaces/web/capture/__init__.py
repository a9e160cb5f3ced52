"""Records what a person does in the browser. Start reading at `watcher.py`; the page's part is js/capture.js."""
