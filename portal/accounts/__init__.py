"""Signing in: passwords and their reset, single sign-on, and API tokens."""
