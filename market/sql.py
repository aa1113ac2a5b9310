"""What the ORM lacks, or does on SQLite with a call into Python for each row."""

from typing import Any

from django.db.models import Aggregate, FloatField, Func, IntegerField, Value


class Joined(Aggregate):
    """All the texts, with nothing between them."""

    template = "COALESCE(%(function)s(%(expressions)s, ''), '')"
    function = "GROUP_CONCAT"
    empty_result_set_value: Any = ""

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="STRING_AGG")


class Seconds(Func):
    """By which the first time is later than the second."""

    template, arg_joiner = "(JULIANDAY(%(expressions)s)) * 86400", ") - JULIANDAY("
    output_field = FloatField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="DATE_PART('epoch', %(expressions)s)", arg_joiner=" - ")


class Has(Func):
    """1 if a column holds a text, and else 0."""

    template = "(INSTR(%(expressions)s) > 0)"
    output_field = IntegerField()

    def __init__(self, column: str, text: str) -> None:
        super().__init__(column, Value(text))

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="(STRPOS(%(expressions)s) > 0)::int")
