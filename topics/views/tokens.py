"""The two endpoints that brokers call for SASL/PLAIN: OAuth's client-credentials grant, and its introspection."""

import base64

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from topics.services import tokens


@login_not_required
@csrf_exempt
@never_cache
@require_POST
def introspect(request: HttpRequest, kafka_id: str) -> JsonResponse:
    return JsonResponse(tokens.introspect(kafka_id, request.POST.get("token", "")))


@login_not_required
@csrf_exempt
@never_cache
@require_POST
def token(request: HttpRequest, kafka_id: str) -> JsonResponse:
    try:
        account = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
    except ValueError:
        account = ""
    username, _, password = account.partition(":")
    issued = username.isprintable() and tokens.token_for(kafka_id, username, password)
    if not issued:
        return JsonResponse({"error": "invalid_client"}, status=401)
    return JsonResponse({"access_token": issued, "token_type": "Bearer", "expires_in": tokens.LIFETIME_SECONDS})
