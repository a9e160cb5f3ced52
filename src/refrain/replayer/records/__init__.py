"""What runs leave under REFRAIN_HOME: their history, screenshots, proposed heals, promotions and reports."""
