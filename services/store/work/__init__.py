"""Jobs, and the arrays, models and timings that they leave."""
