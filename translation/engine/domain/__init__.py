"""What adaptation builds from in-domain text."""
