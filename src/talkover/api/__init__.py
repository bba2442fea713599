"""The public functions. `talkover/__init__.py` exports them, and each command calls one."""
