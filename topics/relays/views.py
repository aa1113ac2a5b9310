from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from topics.query.access import refusal
from topics.query.views import record_context
from topics.relays import letters, services
from topics.relays.forms.editing import EditForm, NewForwardForm, NewPushForm
from topics.relays.models import AllowedHost, DeadLetter, Relay
from topics.relays.presenting import present
from workspaces.base.pages import UserRequest, enter_workspace, overseen_workspace, paginate
from workspaces.base.uploads import download
from workspaces.errors import ConflictError, UnavailableError, why
from workspaces.ids import is_id
from workspaces.models import Workspace


def relay_list(request: UserRequest, slug: str) -> HttpResponse:
    workspace, user = overseen_workspace(request, slug), request.user
    page = paginate(request, Relay.objects.for_user(user).filter(workspace=workspace).whole().order_by("name"))
    hosts = AllowedHost.objects.for_user(user).current().filter(Q(workspace=None) | Q(workspace=workspace))
    context = {"title": _("Relays"), "workspace": workspace, "page": page, "rows": present(user, page)}
    return render(request, "relays/list.html", context | {"hosts": hosts.order_by("host")})


@never_cache
def relay_detail(request: UserRequest, pk: int) -> HttpResponse:
    """Posting to it shows a push's signing secret."""
    relay = Relay.objects.whole().fetch(request.user, pk=pk)
    enter_workspace(request, relay.workspace)
    secret = services.signing_secret(actor=request.user, relay=relay) if request.method == "POST" else None
    context = {"title": relay.name, "relay": relay, "row": present(request.user, [relay])[0], "secret": secret}
    context |= {"runs": relay.is_run_by(request.user), "waiting": relay.state == Relay.State.RUNNING}
    return render(request, "relays/relay.html", context)


@never_cache
def letter_list(request: UserRequest, pk: int) -> HttpResponse:
    relay = Relay.objects.whole().fetch(request.user, pk=pk)
    page = paginate(request, letters.letters_of(request.user, relay))
    for letter in page:
        letter.relay = relay
    context = {"title": relay.name, "relay": relay, "page": page, "refusal": refusal(request.user, relay.source)}
    return render(request, "relays/letters.html", context | {"rows": [(each, letters.preview(each)) for each in page]})


@never_cache
def letter_detail(request: UserRequest, pk: int) -> HttpResponse:
    letter, decoder = letters.open_letter(actor=request.user, letter=DeadLetter.objects.fetch(request.user, pk=pk))
    if "download" in request.GET:
        return download(f"{letter.relay}-{letter.partition}-{letter.offset}.value", letter.record.value or b"")
    context = {"title": letter.relay.name, "letter": letter, **record_context(letter.record, decoder)}
    return render(request, "relays/letter.html", context)


def trial(request: UserRequest, slug: str) -> HttpResponse:
    """For the form that is being filled in."""
    user, editing = request.user, request.POST.get("relay", "")
    form_class: Any = NewPushForm if request.POST.get("kind") == Relay.Kind.PUSH else NewForwardForm
    target: Any = Workspace.objects.fetch(user, slug=slug)
    if is_id(editing):
        form_class, target = EditForm, Relay.objects.whole().fetch(user, pk=editing)
    if not form_class.permitted(user, target):
        raise PermissionDenied(_("Your roles don't allow this."))
    form = form_class(request.POST, actor=user, target=target)
    form.is_valid()
    try:
        trials = services.try_routes(actor=user, source=form.trial_source(), routes=form.routes())
    except (ValidationError, ConflictError, UnavailableError, PermissionDenied) as error:
        return render(request, "relays/trial.html", {"problem": why(error)})
    rows = [(each, each.decoder.show(each.record.value)) for each in trials]
    return render(request, "relays/trial.html", {"rows": rows, "matched": sum(bool(each.targets) for each in trials)})
