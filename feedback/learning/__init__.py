"""What the models are given to learn, when, and what volunteers are told about it."""
