from django.urls import path

from topics.reassignment import views

urlpatterns = [path("clusters/", views.cluster_list, name="clusters")]
