"""Who is given which translation, and who has seen which source."""
