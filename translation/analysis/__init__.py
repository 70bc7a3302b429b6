"""Statistics and the choice of sentences. Nothing here knows Django or loads a model."""
