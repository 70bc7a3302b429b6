"""Says whether each part of the site is up."""
