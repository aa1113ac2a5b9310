"""Relays: forwarding records to other topics by rule, and pushing them to HTTP."""
