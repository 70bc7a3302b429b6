"""Trains a baseline on a parallel corpus."""
