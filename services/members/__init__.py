"""A pool's members: who they are, and what each may ask for and see.

The other use cases know nothing of members. Those here narrow a member's request, and hand it on.
"""
