#!/usr/bin/env python
"""The same as the `topicmarket` command."""

from portal.cli import main

if __name__ == "__main__":
    main()
