"""Cross-validates adaptation recipes, and reports as section 4.2 of the thesis does."""
