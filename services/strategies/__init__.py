"""Strategies: functions from candidates and a size, at most their number, to that many positions, the best first."""
