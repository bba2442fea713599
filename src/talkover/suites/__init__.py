"""The test suites. Each plays calls, finds their moments and summarises them."""
