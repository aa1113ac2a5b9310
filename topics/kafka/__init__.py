"""The only code that speaks to Kafka.

Calls take absolute targets, so they are safe to repeat. Batch calls give a result per item. A read that
fails raises `KafkaError`; it never comes back empty.
"""
