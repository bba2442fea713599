"""Audio in RTP packets, as SIP and WebRTC both carry it."""
