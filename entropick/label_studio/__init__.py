"""The Label Studio connector: a client of both services."""
