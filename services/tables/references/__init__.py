"""References to papers, in and out. Whichever format they came in, their fields have rispy's names for RIS's tags."""
