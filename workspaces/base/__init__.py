"""What the admin, the pages and the API of every app are built on. Scoping comes by inheritance."""
