"""talkover tests how a voice agent converses."""
