"""Keeping Kafka in step with the database: desired state, then a plan, then applying it."""
