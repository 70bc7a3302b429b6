"""The corrected corpus, written out. The page, the API and the command share all of it."""
