"""Phrase-based beam search with the features of Moses."""
