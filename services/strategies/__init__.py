"""The ways to pick. A strategy takes candidates and a size, and gives that many positions among them, the best first.

The size is never more than the number of candidates. The paper's four strategies are in `models/paper/strategies.py`.
"""
