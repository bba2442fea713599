"""A run: planning its calls, making them, and the folder that keeps them."""
