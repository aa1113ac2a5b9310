"""The `relay` process: a thread for each running relay, one event loop for all pushes, and one database connection."""
