"""Cross-validation experiments, and blind comparisons of two versions."""
