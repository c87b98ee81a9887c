"""Classes, and the rules by which people's answers give an item its label. This knows no database."""
