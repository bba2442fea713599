"""Measures of what an agent says that it did, in a call of any suite. See docs/actions.md."""
