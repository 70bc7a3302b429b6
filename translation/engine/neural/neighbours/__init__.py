"""Nearest-neighbour translation (Khandelwal et al. 2021), by which a correction acts at once."""
