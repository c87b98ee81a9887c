"""A file down from a server, and up to it."""


def download(server, path, **query):
    return server.http.get(f"/v1/{path}/export", params=query).raise_for_status()


def upload(server, data, name="file", **query):
    return server.call("POST", "/v1/pools", 201, files={"file": (name, data)}, params=query)
