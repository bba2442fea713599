"""The published rules that our own also go by. They must not move."""

STOP_SILENCE_S = 0.2  # Cekura's stop is a silence this long,
STOP_WITHIN_S = 1.0  # which begins this soon after the sound
