"""A run: planning its calls, making many at once, and keeping them in a folder."""
