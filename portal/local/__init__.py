"""The embedded stack behind `topicmarket up` and `topicmarket demo`."""


class StartError(Exception):
    """The stack can't start. The message is for the person at the terminal."""
