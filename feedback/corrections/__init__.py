"""Which corrections count, and the points and reputation that they earn."""
