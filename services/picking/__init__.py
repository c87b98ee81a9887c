"""From a snapshot and options to picks: plan, score, and let a strategy choose. Selections and evaluations use this."""
