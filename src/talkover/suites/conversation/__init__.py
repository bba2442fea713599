"""Conversations: a caller who follows the agent, and chooses among a few written answers.

See docs/conversations.md.
"""
