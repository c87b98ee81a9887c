"""The topics job: what a pool is about, and which topic each text is in."""
