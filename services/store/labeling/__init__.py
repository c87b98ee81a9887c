"""What was handed out for labeling, and what people and models said of it."""
