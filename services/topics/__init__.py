"""What a pool is about.

`clustering` puts its texts into topics, by the vectors of `space`. `keywords` finds the words that name a topic.
"""
