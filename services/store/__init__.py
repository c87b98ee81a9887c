"""The database, which is the only record. Most functions here take a connection, which a use case opens."""
