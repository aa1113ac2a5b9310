"""Operating a cluster: its brokers and partitions, moving replicas and leaders, and stopping reads or writes."""
