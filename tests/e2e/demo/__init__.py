"""Tests that share one `topicmarket demo`, in the order of their files."""
