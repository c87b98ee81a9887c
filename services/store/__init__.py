"""The database, which is the only record, and the caches derived from it."""
