"""Texts to words and token ids."""
