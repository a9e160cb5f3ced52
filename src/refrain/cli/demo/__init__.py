"""`refrain demo`: a small back office, and a tour that records a job on it and replays that."""
