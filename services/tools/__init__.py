"""Labeling tools: their files, and Label Studio's tasks and annotations."""
