"""The part of routes.py for accounts and the portal's own health."""

ALL = "AURFODVNSCXZ"
PUBLIC = ["/login/forgotten/", "/login/reset/x/y/"]
WITH_A_PROVIDER = ["/login/sso/", "/login/sso/callback/"]  # see test_sso.py
PAGES = {"/tokens/": ALL, "/tokens/{token}/revoke/": "AO", "/admin/topics/cluster/{cluster}/review/": "A"}
API = {
    "GET tokens/": (ALL,),
    "POST tokens/": (ALL, {"name": "x"}),
    "GET tokens/{token}/": ("AUO",),
    "DELETE tokens/{token}/": ("AO",),
    "GET users/{user}/impact/": ("AUO",),
    "GET health/": ("AU",),
    "GET clusters/local/review/": ("A", None, 409),
    "POST clusters/local/review/": ("A", {"digest": "x"}, 409),
}


def stage(world, broker, ids):
    return {"token": world.owner.post("tokens/", name="script")["id"]}
