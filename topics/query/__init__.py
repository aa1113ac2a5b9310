"""Seeing what is in a topic: decoding records, searching them, and describing their fields."""
