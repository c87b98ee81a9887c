"""The use cases for running the service: what it offers, its health, recovery after crashes, and tidying up."""
