"""HTTP: parse a request, call a service, answer."""
