def test_a_newcomer_is_shown_the_way_and_gets_in_by_the_organizations_admin(people):
    assert "Ask to join" in people.outsider.page("/")
    assert "workspace" in people.outsider.submit("/join/", workspace="nowhere", role="developer")
    assert not people.outsider.submit("/join/", workspace=" Orders ", role="developer")
    (request,) = people.outsider.all("requests/?box=mine")
    assert request["deciders"] == ["retail-admin"]
    people.outsider.post("requests/join/", 409, workspace="orders")
    people.outsider.get("workspaces/orders/", 404)
    people.approve(request["id"], people.retail_admin)
    assert people.outsider.get("workspaces/orders/members/outsider/")["role"] == "developer"
    assert "New topic" in people.outsider.page("/")
    assert "workspace" in people.outsider.post("requests/join/", 400, workspace="orders", role="viewer")


def test_inside_the_organization_the_owners_decide_and_approving_never_lowers_a_role(people):
    request = people.neighbour.post("requests/join/", workspace="orders", role="viewer")
    assert request["deciders"] == ["owner"]
    people.owner.post("workspaces/orders/members/", user="neighbour", role="owner")
    people.approve(request["id"], people.owner)
    assert people.owner.get("workspaces/orders/members/neighbour/")["role"] == "owner"


def test_someone_who_has_left_the_organization_is_not_let_back_in_by_an_owner(people):
    request = people.viewer.post("requests/join/", workspace="orders", role="owner")["id"]
    people.retail_admin.delete("organizations/retail/members/viewer/")
    people.owner.post(f"requests/{request}/approve/", 400)
    assert people.viewer.all("workspaces/") == []


def test_a_new_workspace_is_owned_by_who_asked_for_it(people):
    assert "slug" in people.outsider.post("requests/new-workspace/", 400, slug="orders", name="x")
    assert not people.outsider.submit("/new-workspace/", slug="fresh", name="Fresh")
    (request,) = people.admin.ids("requests/?box=pending")
    assert "organization" in people.admin.post(f"requests/{request}/approve/", 400)
    people.approve(request, organization="finance")
    assert people.outsider.get("workspaces/fresh/")["organization"] == "finance"
    assert [(each["user"], each["role"]) for each in people.outsider.all("workspaces/fresh/members/")] == [
        ("outsider", "owner")
    ]
    assert "/workspaces/fresh/" in people.outsider.page(f"/requests/{request}/")


def test_of_two_who_ask_for_one_id_the_second_is_not_approved(people):
    first, second = (
        each.post("requests/new-workspace/", slug="fresh", name="Fresh", organization="retail")["id"]
        for each in (people.outsider, people.subscriber)
    )
    results = people.retail_admin.post("requests/approve/", ids=[first, second])["results"]
    assert [(each["ok"], each.get("detail")) for each in results] == [(True, None), (False, "This ID is taken.")]
    assert people.subscriber.ids("requests/?box=mine&state=pending") == [second]
