"""Who keeps up: each cluster is polled, a row is stored for each group and topic, and the pages read those."""
