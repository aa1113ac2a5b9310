"""View sets and serializers that are scoped by inheritance, and refuse what they don't know."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from workspaces.base.fields import MomentField
from workspaces.base.uploads import MAX_FILE_BYTES, Upload
from workspaces.ids import ID_PATTERN, MAX_ID
from workspaces.models import User
from workspaces.models.base import MAX_COMMENT, MAX_DESCRIPTION
from workspaces.text import folded, split_list


class Input(serializers.Serializer[Any]):
    """What a call takes. On its own: nothing."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            raise unknown_fields(unknown)
        return super().to_internal_value(data)


def unknown_fields(names: list[str]) -> serializers.ValidationError:
    return serializers.ValidationError({name: [_("This call takes no such field.")] for name in names[:20]})


class Choice(serializers.ChoiceField):
    """Taken in any case."""

    def to_internal_value(self, data: Any) -> Any:
        known = {key.lower(): key for key in self.choice_strings_to_values}
        if isinstance(data, str) and folded(data) in known:
            return known[folded(data)]
        raise serializers.ValidationError(_("Choose one of: %s.") % ", ".join(known.values()))


@extend_schema_field({"type": "array", "items": {"type": "string"}})
class TextList(serializers.ListField):
    """A list of texts. One text with separators in it is taken too."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(
            child=serializers.CharField(max_length=20_000, allow_blank=True), max_length=1000, required=False, **kwargs
        )

    def to_internal_value(self, data: Any) -> Any:
        return split_list(" ".join(super().to_internal_value([data] if isinstance(data, str) else data)))


@extend_schema_field(OpenApiTypes.BINARY)
class File(serializers.Field[Any, Any, Any, Any]):
    most = MAX_FILE_BYTES

    def to_internal_value(self, data: Any) -> Upload:
        if not isinstance(data, UploadedFile):
            raise serializers.ValidationError(_("Send the file as multipart/form-data."))
        return Upload.of(data, self.most)


class FileInput(Input):
    file = File()


def texts(*, most: int = 100, **kwargs: Any) -> serializers.ListField:
    """A list of texts that may hold spaces."""
    child = serializers.CharField(max_length=2000, allow_blank=True)
    return serializers.ListField(child=child, max_length=most, **{"required": False, **kwargs})


def id_list(**kwargs: Any) -> serializers.ListField:
    child = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    return serializers.ListField(child=child, min_length=1, max_length=500, **kwargs)


class Moment(serializers.DateTimeField):
    def __init__(self, *, end_of_day: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.end_of_day = end_of_day

    def to_internal_value(self, value: Any) -> Any:
        return MomentField(end_of_day=self.end_of_day).clean(serializers.CharField(max_length=60).run_validation(value))


class _Reference(serializers.Field[Any, Any, Any, Any]):
    def __init__(self, model: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.model = model

    def find(self, **lookup: Any) -> Any:
        found = self.model.objects.for_user(self.context["request"].user).filter(**lookup).first()
        if found is None:
            raise serializers.ValidationError(_("No such %s.") % self.model._meta.verbose_name)
        return found


@extend_schema_field(OpenApiTypes.STR)
class BySlug(_Reference):
    def to_internal_value(self, data: Any) -> Any:
        return self.find(slug=folded(serializers.CharField(max_length=100).run_validation(data)))


@extend_schema_field(OpenApiTypes.INT)
class ById(_Reference):
    def to_internal_value(self, data: Any) -> Any:
        return self.find(pk=serializers.IntegerField().run_validation(data))


def description_field(*, required: bool = False) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_DESCRIPTION, allow_blank=True, required=required)


def reason_field() -> serializers.CharField:
    return serializers.CharField(max_length=MAX_COMMENT, allow_blank=True, required=False)


class CommentInput(Input):
    comment = reason_field()


class ImpactSerializer(serializers.Serializer[Any]):
    impact = serializers.ListField(child=serializers.CharField())


class Confirmation(Input):
    confirm = serializers.CharField(max_length=300, help_text="Its name.")


class NamedEdit(Input):
    name = serializers.CharField(max_length=120, required=False)
    description = description_field()


class NamedInput(NamedEdit):
    slug = serializers.CharField(max_length=63)
    name = serializers.CharField(max_length=120)


def post(takes: Any = None, gives: Any = None, *, path: str | None = None, detail: bool = True) -> Any:
    """Declare `POST <object>/<method name>/`, and describe it in the schema."""

    def declare(method: Callable[..., Response]) -> Any:
        routed = action(["post"], detail=detail, url_path=path)(method)
        return extend_schema(request=takes, **({"responses": gives} if gives else {}))(routed)

    return declare


def reads(shape: type[Input]) -> Callable[[Any], Any]:
    """Declare the query parameters of a method, which gets them from `query()`."""

    def declare(method: Any) -> Any:
        method.query_shape = shape
        return extend_schema(parameters=[shape])(method)

    return declare


def paged(method: Any) -> Any:
    """Declare that a method other than `list` gives a paged list."""
    method.is_paged = True
    return method


class ScopedView(viewsets.GenericViewSet[Any]):
    model: ClassVar[Any]
    related: ClassVar[tuple[str, ...]] = ()
    filterset_class: Any = None
    lookup_value_regex = ID_PATTERN

    @property
    def actor(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def get_queryset(self) -> QuerySet[Any]:
        if getattr(self, "swagger_fake_view", False):
            return self.model.objects.none()
        rows = self.model.objects.for_user(self.actor)
        return rows.select_related(*self.related) if self.related else rows

    def get_object(self) -> Any:
        rows: Any = self.get_queryset()
        return rows.fetch(self.actor, **{self.lookup_field: folded(self.kwargs[self.lookup_field])})

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        known = set(self._query_shape()._declared_fields)
        if self.action == "list" or hasattr(getattr(self, self.action or "", None), "is_paged"):
            known |= {"cursor", "limit"}
        if self.action in ("list", "export") and self.filterset_class:
            known |= set(self.filterset_class.base_filters)
        if unknown := [name for name in request.query_params if name not in known]:
            raise unknown_fields(unknown)

    def _query_shape(self) -> type[Input]:
        return getattr(getattr(self, self.action or "", None), "query_shape", Input)

    def query(self) -> dict[str, Any]:
        """Without the parameters of paging and of the filter set."""
        shape, given = self._query_shape(), self.request.query_params
        return self.take(shape, {name: given[name] for name in shape._declared_fields if given.get(name)})

    def take(self, shape: type[Input] = Input, data: Any = None, *, partial: bool = False) -> dict[str, Any]:
        data = self.request.data if data is None else data
        given = shape(data=data, context={"request": self.request}, partial=partial)
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)

    def give(self, instance: Any, status: int = 200) -> Response:
        return Response(self.get_serializer(instance).data, status=status)


class ScopedViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedView):
    pass


class NamedViewSet(ScopedViewSet):
    lookup_field = "slug"
    lookup_value_regex = r"[\w-]{1,63}"
