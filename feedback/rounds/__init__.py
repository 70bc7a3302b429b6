"""A round of reviews: its steps, and the help and checks that come with them."""
