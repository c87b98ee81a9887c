"""Train a successor on the picks, and compare it with one trained on random picks."""
