from typing import Any

from django.urls import path

from market import views
from market.forms.assets import DeprecateForm, PublishForm, ReprieveForm, WithdrawForm
from market.forms.subscriptions import RenewForm, RevokeForm, RevokeManyForm, SubscribeForm, UnsubscribeForm
from market.models import Asset, Subscription
from topics.models import Topic
from workspaces.base.pages import form_path, operation_paths

_ON_ASSETS: dict[str, Any] = {
    "subscribe": SubscribeForm,
    "withdraw": WithdrawForm,
    "deprecate": DeprecateForm,
    "reprieve": ReprieveForm,
}
_ON_SUBSCRIPTIONS: dict[str, Any] = {"unsubscribe": UnsubscribeForm, "revoke": RevokeForm, "renew": RenewForm}

urlpatterns = [
    path("marketplace/", views.marketplace, name="marketplace"),
    path("marketplace/<int:pk>/", views.asset_detail, name="asset"),
    path("marketplace/<int:pk>/asyncapi/", views.asset_asyncapi, name="asset-asyncapi"),
    path("marketplace/<int:pk>/attachments/<int:attachment>/", views.asset_attachment, name="asset-attachment"),
    *operation_paths("marketplace/<int:pk>/", Asset, _ON_ASSETS),
    *operation_paths("topics/<int:pk>/", Topic, {"publish": PublishForm}),
    path("subscriptions/", views.my_subscriptions, name="subscriptions"),
    path("subscriptions/<int:pk>/", views.subscription_detail, name="subscription"),
    *operation_paths("subscriptions/<int:pk>/", Subscription, _ON_SUBSCRIPTIONS),
    path("access-review/", views.access_review, name="access-review"),
    form_path("access-review/revoke/", "revoke-many", RevokeManyForm),
]
