"""The agent interface, one file per wire protocol, and the local agent."""
