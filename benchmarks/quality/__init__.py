"""Whether auto beats random: `python -m benchmarks.quality`."""
