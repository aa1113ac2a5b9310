"""How the API authenticates, parses, pages and reports errors."""

from typing import IO, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, negotiation, pagination, parsers, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from workspaces.errors import BusyError, ConflictError, UnavailableError
from workspaces.models import Token, User
from workspaces.prepared import prepared

_tokens = prepared(lambda digest: Token.objects.select_related("user").filter(digest=digest, user__is_active=True))


class BearerAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if (token := next(iter(_tokens(Token.digest_of(key))), None)) is None:
            raise exceptions.AuthenticationFailed(_("This token is not valid."))
        if token.has_expired:
            raise exceptions.AuthenticationFailed(_("This token has expired."))
        return token.user, token


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class BoundedJSONParser(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if int(parser_context["request"].META.get("CONTENT_LENGTH") or 0) > limit:
            raise exceptions.ParseError(_("The body is larger than %d bytes.") % limit)
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise exceptions.ParseError(_("The JSON is nested too deeply.")) from None


class NewestFirst(pagination.CursorPagination):
    ordering = "-pk"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 500

    def get_page_size(self, request: Request) -> int:
        try:
            limit = serializers.IntegerField(min_value=1, max_value=self.max_page_size)
            return limit.run_validation(request.query_params.get("limit", self.page_size))
        except exceptions.ValidationError as error:
            raise exceptions.ValidationError({"limit": error.detail}) from None

    def decode_cursor(self, request: Request) -> Any:
        cursor = super().decode_cursor(request)
        if cursor and cursor.position is not None and not str(cursor.position).isdecimal():
            raise exceptions.NotFound(self.invalid_cursor_message)
        return cursor


class Ranked(NewestFirst):
    """For rows in an order of their own. The cursor counts rows."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        self.base_url, size = request.build_absolute_uri(), self.get_page_size(request)
        start = request.query_params.get("cursor", "0")
        if not (start.isdecimal() and len(start) < 10):
            raise exceptions.NotFound(self.invalid_cursor_message)
        self.end = int(start) + size
        rows = list(queryset[int(start) : self.end + 1])
        self.has_next, self.has_previous = len(rows) > size, False
        return rows[:size]

    def get_next_link(self) -> str | None:
        return replace_query_param(self.base_url or "", "cursor", self.end) if self.has_next else None


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, ValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    if isinstance(error, BusyError):
        return Response({"detail": str(error)}, status=429, headers={"Retry-After": "1"})
    if isinstance(error, ConflictError | UnavailableError):
        return Response({"detail": str(error)}, status=409 if isinstance(error, ConflictError) else 503)
    return views.exception_handler(error, context)


class JSONOnly(negotiation.DefaultContentNegotiation):
    """Errors are JSON whatever was asked for, and an export is what it is."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type
