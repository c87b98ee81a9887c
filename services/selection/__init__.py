"""From a pool and a request to picks."""
