"""Zips: how they are unpacked safely, and what their folders say about the texts."""
