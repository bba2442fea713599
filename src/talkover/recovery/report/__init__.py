"""Recovery in reports."""
