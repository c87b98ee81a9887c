"""Fitting models. Only workers import this."""
