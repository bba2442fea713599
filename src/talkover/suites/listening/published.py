"""The figures that LISTENER-BENCH's authors published (theliva.ai/blog/good-listener-bench)."""

_KEYS = ("backchannels_per_min", "full_turns_per_90s", "talk_share", "latency_s", "mid_speech_share")
_ROWS = {
    "peer_support": {
        "Human": (2.2, 4, 0.15, 1.9, 0.28),
        "GPT-Live 1": (5.2, 4, 0.15, 2.1, 0.38),
        "Gemini 3.8 Live": (1.1, 4, 0.12, 2.2, 0.61),
        "PersonaPlex": (2.7, 6, 0.25, 0.5, 0.36),
    },
    "friends_chat": {
        "Human": (3.7, 7, 0.18, 1.5, 0.25),
        "GPT-Live 1": (4.0, 8, 0.22, 1.5, 0.31),
        "Gemini 3.8 Live": (1.6, 6, 0.17, 1.2, 0.52),
        "PersonaPlex": (2.4, 9, 0.27, 0.4, 0.24),
    },
}


def published_rows(config: str) -> dict[str, dict[str, float]]:
    """By listener. Empty for any config but the two published ones."""
    return {name: dict(zip(_KEYS, row, strict=True)) for name, row in _ROWS.get(config, {}).items()}


def published_humans(config: str) -> dict[str, dict[str, float]]:
    """The human listeners' row of that config, or for any other config, of both."""
    return {name: published_rows(name)["Human"] for name in ([config] if config in _ROWS else _ROWS)}
