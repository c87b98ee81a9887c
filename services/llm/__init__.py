"""Asking an LLM for labels, through any server that speaks OpenAI's chat completions. It knows no database.

`asker.py` is the place to start reading.
"""
