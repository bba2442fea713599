"""What happened in a call. Every measure reads this, and docs/terms.md defines its words."""
