"""Turn detectors: agents that give decisions in place of audio. See docs/cekura.md."""
