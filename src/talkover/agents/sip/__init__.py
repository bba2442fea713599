"""The caller's side of SIP, for one outgoing call with G.711. docs/benchmarks.md says why it is our own."""
