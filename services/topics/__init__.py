"""What a pool is about.

`clustering` puts its texts into topics, by the vectors of `space`. `keywords` finds the words that name a topic.
`novelty` finds a group among added texts that is unlike the earlier ones.
"""
