"""From texts to what models and strategies work on: words, TF-IDF vectors, embeddings and near-duplicates."""
