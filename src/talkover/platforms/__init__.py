"""Voice platforms' records of their own calls: one file a platform, which reads its log and fetches it."""
