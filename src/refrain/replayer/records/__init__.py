"""What runs leave under REFRAIN_HOME: their history, screenshots, proposed heals and reports."""
