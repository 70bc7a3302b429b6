"""Projects, their sentences and their baselines."""
