"""What volunteers do: rounds, reviews, flags, high scores and the corpus they make."""
