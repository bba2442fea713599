"""Races: bugs that need a sound at one moment of a call. See docs/races.md."""
