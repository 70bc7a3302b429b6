"""Fine-tuning, by low-rank adapters (Hu et al. 2022) that leave the baseline as it is."""
