"""Jobs: the work that a request queues and a worker does.

`kind.py` says what a kind of job is, and `registry.py` lists the kinds. Each has a folder of its own. The use cases
are `starting.py` and `following.py` for the API, and `running.py` for the workers.
"""
