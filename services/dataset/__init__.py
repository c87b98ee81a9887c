"""A pool as arrays, with one row for each item, and the ways to divide its labeled rows."""
