"""The agent interface, what its adapters share, and the local agent."""
