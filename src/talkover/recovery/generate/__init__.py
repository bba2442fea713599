"""Writing a recovery set with a model, after IHBench's pipeline. See docs/recovery.md."""
