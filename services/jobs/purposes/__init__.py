"""What a selection is for. `purpose.py` says what a purpose is, and `registry.py` lists them.

Each has one module, which owns its request's rules, its picks, its part of the result, and what releasing it means.
Those whose picks come from a strategy extend `picking.py`.
"""
