"""Spreads a batch over machines. Temporal is the queue, and also the ledger that all machines share."""
