"""A newcomer's way in: asking to join a workspace, or for a new one."""
