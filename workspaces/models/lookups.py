"""Keeping PostgreSQL's planner on the short way."""

from typing import Any

from django.db.backends.signals import connection_created
from django.db.models import Field, lookups
from django.dispatch import receiver


@Field.register_lookup
class Among(lookups.In):
    """`in`, for a subquery that finds few rows. PostgreSQL would else often join it last, after reading every row."""

    lookup_name = "among"

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        (left, first), (right, rest) = self.process_lhs(compiler, connection), self.process_rhs(compiler, connection)
        return f"{left} = ANY(ARRAY{right})", [*first, *rest]


@receiver(connection_created)
def compile_no_queries(connection: Any, **_: Any) -> None:
    """PostgreSQL takes far longer to compile a query with many subqueries than to run it."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")
