"""Which element a target means. Pure: it is handed plain facts, and knows no browser."""
