"""The audit job: find labels that are likely wrong, and groups of near-duplicates."""
