"""What gets translated and by what: projects, sentences, systems, models and jobs."""
