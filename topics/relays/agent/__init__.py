"""Moving over from dapeng's kafka-msg-agent: its rest-consumer.xml, and the Thrift definitions of its events."""
