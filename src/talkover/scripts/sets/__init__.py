"""Making and holding datasets in Cekura's layout. See docs/sets.md."""
