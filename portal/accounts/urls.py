from django.contrib.auth.views import LogoutView
from django.urls import path

from portal.accounts import passwords, sso, tokens
from workspaces.base.pages import operation_paths
from workspaces.models import Token

urlpatterns = [
    path("login/", passwords.LoginView.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("login/sso/", sso.start, name="sso"),
    path("login/sso/callback/", sso.callback, name="sso-callback"),
    path("login/forgotten/", passwords.forgotten, name="forgotten"),
    path("login/reset/<slug:uidb64>/<slug:token>/", passwords.ResetView.as_view(), name="reset"),
    path("tokens/", tokens.token_list, name="tokens"),
    *operation_paths("tokens/<int:pk>/", Token, {"revoke": tokens.RevokeTokenForm}),
]
