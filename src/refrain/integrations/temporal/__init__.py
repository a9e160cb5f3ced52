"""A batch spread over machines. Temporal is its queue, and the ledger that all machines share."""
