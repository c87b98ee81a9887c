"""The HTTP API. A route parses the request, calls one function in `services`, and answers."""
