"""Audio files, levels, resampling, speech detection and voices."""
