"""The database itself: connections, locks, common statements, failures, upgrades and backups."""
