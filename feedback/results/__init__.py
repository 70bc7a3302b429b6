"""The results page: what the reviews show, as charts with their data."""
