"""The training job: one model from every train label, to predict with or to take away."""
