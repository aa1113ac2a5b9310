import pytest

from workspaces.models import User


def roles(person, path):
    return {row["user"]: row["role"] for row in person.all(f"{path}/members/")}


def test_an_organization_admin_creates_a_workspace_and_owns_it_by_default(people):
    made = people.retail_admin.post("workspaces/", 201, slug="search", name="Search", organization="retail")
    assert (made["slug"], made["organization"]) == ("search", "retail")
    assert roles(people.retail_admin, "workspaces/search") == {"retail-admin": "owner"}


def test_the_admin_form_creates_a_workspace_with_owners_as_people_type_them(people):
    fields = {"organization": "retail", "slug": " ｓｅａｒｃｈ ", "name": "Search", "owners": "Owner； viewer，\n"}
    assert not people.retail_admin.submit("/admin/workspaces/workspace/add/", **fields)
    assert roles(people.owner, "workspaces/search") == {"owner": "owner", "viewer": "owner"}


@pytest.mark.parametrize("slug", ["Orders2", "a.b", "*", "a b", "-a", "x" * 64, "", "orders", "订单"])
def test_a_bad_or_taken_workspace_id_is_refused_by_name(people, slug):
    assert "slug" in people.admin.post("workspaces/", 400, slug=slug, name="x", organization="retail")


def test_a_workspace_named_like_the_portals_kafka_user_is_refused(world):
    assert "slug" in world.admin.post("workspaces/", 400, slug="topicmarket", name="x", organization="retail")


def test_an_unknown_owner_leaves_no_workspace(people):
    assert "owners" in people.admin.post("workspaces/", 400, slug="a", name="A", organization="retail", owners=["no"])
    people.admin.get("workspaces/a/", 404)


def test_only_those_who_manage_the_organization_create_workspaces(people):
    people.owner.post("workspaces/", 403, slug="a", name="A", organization="retail")
    assert "organization" in people.finance_admin.post("workspaces/", 400, slug="a", name="A", organization="retail")


def test_a_workspaces_id_never_changes(people):
    assert "slug" in people.owner.patch("workspaces/orders/", {"slug": "other"}, 400)


def test_an_owner_adds_only_members_of_the_organization(people):
    people.owner.post("workspaces/orders/members/", 201, user="neighbour", role="Viewer")
    assert "user" in people.owner.post("workspaces/orders/members/", 400, user="outsider", role="viewer")
    assert "role" in people.owner.post("workspaces/orders/members/", 400, user="neighbour", role="king")
    assert roles(people.owner, "workspaces/orders")["neighbour"] == "viewer"


def test_a_changed_role_takes_the_old_rights_away(world):
    world.developer.get("workspaces/orders/connection/")
    world.owner.patch("workspaces/orders/members/developer/", {"role": "viewer"})
    world.developer.get("workspaces/orders/connection/", 403)


def test_the_only_owner_stays(people):
    people.owner.delete("workspaces/orders/members/owner/", 409)
    people.retail_admin.patch("workspaces/orders/members/owner/", {"role": "viewer"}, 409)


def test_leaving_an_organization_ends_ones_roles_in_it(people):
    people.retail_admin.delete("organizations/retail/members/developer/")
    assert "developer" not in roles(people.owner, "workspaces/orders")
    people.developer.get("workspaces/orders/", 404)


@pytest.mark.parametrize("who", ["admin", "retail_admin"])
def test_an_admin_needs_a_role_to_see_the_secret_and_the_owners_hear_of_it(world, who):
    admin = getattr(world, who)
    admin.get("workspaces/orders/connection/", 403)
    admin.post("workspaces/orders/members/", user=admin.user.username, role="developer")
    admin.get("workspaces/orders/connection/", 200)
    assert world.owner.notifications() == ["admin_added"]
    assert world.audited("workspace.role_given")[0]["actor"] == admin.user.username


def test_the_admin_opens_and_closes_with_the_role(people):
    assert people.owner.browser.get("/admin/").status_code == 403
    people.admin.post("sources/commerce/members/", user="owner")
    assert people.owner.browser.get("/admin/market/asset/").status_code == 200
    people.admin.delete("sources/commerce/members/owner/")
    assert people.owner.browser.get("/admin/market/asset/").status_code == 403


@pytest.mark.parametrize("who", ["retail_admin", "curator", "auditor"])
def test_those_in_the_admin_can_give_themselves_nothing_more(people, who):
    person = getattr(people, who)
    person.patch(f"users/{person.user.pk}/", {"is_platform_admin": True}, 403)
    person.post("sources/other/members/", 403, user=person.user.username)
    assert (
        person.browser.post(f"/admin/workspaces/user/{person.user.pk}/edit/", {"is_superuser": "on"}).status_code == 403
    )
    assert (
        person.browser.post(f"/admin/workspaces/user/{person.user.pk}/change/", {"is_superuser": "on"}).status_code
        == 403
    )
    assert not User.objects.get(pk=person.user.pk).is_superuser


def test_the_admin_lists_and_filters_show_only_ones_own(people):
    page = people.retail_admin.page("/admin/workspaces/workspace/")
    assert "shipping" in page
    assert "billing" not in page
    assert "finance" not in page


def test_the_admin_cant_be_used_to_probe_a_password_hash(people):
    assert people.auditor.browser.get("/admin/workspaces/user/?password__startswith=m").status_code == 400
