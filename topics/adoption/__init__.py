"""Moving in: taking over the topics, users, groups and ACLs that a cluster has already."""
