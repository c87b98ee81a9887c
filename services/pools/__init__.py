"""The use cases for pools: uploading, labeling, reading, exporting and deleting them, and using their models."""
