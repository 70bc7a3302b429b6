"""The Transformer, its weights, and the arithmetic of each device that runs it."""
