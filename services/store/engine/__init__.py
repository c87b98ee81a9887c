"""The database itself: connections, locks, failures, upgrades and backups."""
