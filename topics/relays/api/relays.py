from typing import Any, ClassVar, cast

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from topics.query.showing import describe
from topics.relays import letters, services
from topics.relays.api import shapes
from topics.relays.models import DeadLetter, Relay, RelayQuerySet
from workspaces.base.api import Input, ScopedView, ScopedViewSet, paged, post
from workspaces.base.filters import IdFilter, SlugFilter

_PRIVATE = {"Cache-Control": "no-store"}


class RelayFilter(filters.FilterSet):
    workspace = SlugFilter("workspace__slug")
    source = IdFilter()
    state = filters.ChoiceFilter(choices=Relay.State.choices)


class _RelayViewSet(ScopedViewSet):
    model = Relay
    filterset_class = RelayFilter
    kind: ClassVar[str]
    takes: ClassVar[tuple[type[Input], type[Input], type[Input]]]  # to create, to edit, and to try routes

    def get_queryset(self) -> QuerySet[Relay]:
        return cast(RelayQuerySet, super().get_queryset()).filter(kind=self.kind).whole()

    def create(self, request: Request) -> Response:
        return self.give(services.create_relay(actor=self.actor, kind=self.kind, **self.take(self.takes[0])), 201)

    def partial_update(self, request: Request, pk: str) -> Response:
        return self.give(services.edit_relay(actor=self.actor, relay=self.get_object(), **self.take(self.takes[1])))

    def destroy(self, request: Request, pk: str) -> Response:
        services.delete_relay(actor=self.actor, relay=self.get_object())
        return Response(status=204)

    @post()
    def start(self, request: Request, pk: str) -> Response:
        return self.give(services.start_relay(actor=self.actor, relay=self.get_object(), **self.take()))

    @post()
    def stop(self, request: Request, pk: str) -> Response:
        return self.give(services.stop_relay(actor=self.actor, relay=self.get_object(), **self.take()))

    @post(gives=shapes.TrialsSerializer, path="try", detail=False)
    def try_routes(self, request: Request) -> Response:
        """Where the source's 50 newest records would go. Nothing is sent."""
        trials = services.try_routes(actor=self.actor, **self.take(self.takes[2]))
        rows = [
            describe(each.record, each.decoder) | {"targets": each.targets, "problem": each.problem} for each in trials
        ]
        return Response({"results": rows}, headers=_PRIVATE)

    @paged
    @extend_schema(responses=shapes.LetterSerializer(many=True), filters=False)
    @action(["get"], detail=True, url_path="dead-letters")
    def dead_letters(self, request: Request, pk: str) -> Response:
        page = self.paginate_queryset(letters.letters_of(self.actor, self.get_object()))
        return self.get_paginated_response(shapes.LetterSerializer(page, many=True).data)

    @post(shapes.LettersInput, shapes.CountSerializer, path="dead-letters/retry")
    def retry(self, request: Request, pk: str) -> Response:
        return self._settle(retry=True)

    @post(shapes.LettersInput, shapes.CountSerializer, path="dead-letters/discard")
    def discard(self, request: Request, pk: str) -> Response:
        return self._settle(retry=False)

    def _settle(self, *, retry: bool) -> Response:
        relay, chosen = self.get_object(), self.take(shapes.LettersInput)
        return Response({"count": letters.settle(actor=self.actor, relay=relay, retry=retry, **chosen)})


def _taking(view: type[_RelayViewSet]) -> Any:
    schemas = (extend_schema(request=shape) for shape in view.takes)
    return extend_schema_view(**dict(zip(("create", "partial_update", "try_routes"), schemas, strict=True)))(view)


@_taking
class ForwardViewSet(_RelayViewSet):
    kind = Relay.Kind.FORWARD
    serializer_class = shapes.ForwardSerializer
    takes = shapes.ForwardInput, shapes.ForwardEdit, shapes.ForwardTrial


@_taking
class PushViewSet(_RelayViewSet):
    kind = Relay.Kind.PUSH
    serializer_class = shapes.PushSerializer
    takes = shapes.PushInput, shapes.PushEdit, shapes.PushTrial

    @extend_schema(responses=shapes.SecretSerializer)
    @action(["get"], detail=True)
    def secret(self, request: Request, pk: str) -> Response:
        """What its requests are signed with. Reading it is audited."""
        return Response(
            {"secret": services.signing_secret(actor=self.actor, relay=self.get_object())}, headers=_PRIVATE
        )

    @post(path="new-secret")
    def new_secret(self, request: Request, pk: str) -> Response:
        return self.give(services.renew_secret(actor=self.actor, relay=self.get_object(), **self.take()))


class LetterViewSet(mixins.RetrieveModelMixin, ScopedView):
    model = DeadLetter
    serializer_class = shapes.WholeLetterSerializer

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        letter, decoder = letters.open_letter(actor=self.actor, letter=self.get_object())
        return Response({"id": letter.pk, "reason": letter.reason} | describe(letter.record, decoder), headers=_PRIVATE)
