"""The registry of model versions, and their folders on disk."""
