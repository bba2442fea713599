"""A recovery run: requests to a model in place of live calls."""
