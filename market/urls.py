from django.urls import path

from market import forms, views
from market.models import Asset, Subscription
from topics.models import Topic
from workspaces.base.pages import operation_paths

urlpatterns = [
    path("marketplace/", views.marketplace, name="marketplace"),
    path("marketplace/<int:pk>/", views.asset_detail, name="asset"),
    *operation_paths(
        "marketplace/<int:pk>/", Asset, {"subscribe": forms.SubscribeForm, "withdraw": forms.WithdrawForm}
    ),
    *operation_paths("topics/<int:pk>/", Topic, {"publish": forms.PublishForm}),
    path("subscriptions/", views.my_subscriptions, name="subscriptions"),
    path("subscriptions/<int:pk>/", views.subscription_detail, name="subscription"),
    *operation_paths(
        "subscriptions/<int:pk>/", Subscription, {"unsubscribe": forms.UnsubscribeForm, "revoke": forms.RevokeForm}
    ),
]
