"""Uploaded bytes to items."""
