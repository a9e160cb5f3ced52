"""What is inside `{{ }}`. Jinja parses it and lends its filters; `evaluator.py` works it out, within `limits.py`."""
