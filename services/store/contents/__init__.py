"""What a pool holds: its classes, its items and their texts, and snapshots of all that."""
