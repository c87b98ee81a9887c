"""The selection job: pick from a pool, and say how the labeling stands."""
