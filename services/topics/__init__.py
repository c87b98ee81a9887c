"""What a pool is about: `clustering` puts its texts into topics, and `keywords` finds the words that name them."""
