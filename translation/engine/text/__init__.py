"""From ordinary text to the tokens that a model knows, and back."""
