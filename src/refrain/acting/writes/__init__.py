"""Which steps and which requests write. What is unknown may write: a read is one only where that was shown."""
