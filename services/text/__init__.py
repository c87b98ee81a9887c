"""From a pool's texts to what models and strategies work on: TF-IDF vectors, embeddings and near-duplicates."""
