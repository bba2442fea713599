"""Recovery's parts of a result, and its measure of live calls. See docs/recovery.md."""
