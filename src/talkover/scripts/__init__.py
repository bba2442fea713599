"""What the caller says: scripts, their clips, and recorded datasets."""
