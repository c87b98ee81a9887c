"""The completion job: give the model's label to as many candidates as a check sample allows."""
