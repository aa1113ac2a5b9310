def test_each_user_has_a_time_zone_for_what_they_read_and_for_what_they_type(world):
    asset = world.listed()
    assert "time_zone" in world.subscriber.patch("me/preferences/", {"time_zone": "Mars/Olympus"}, 400)
    assert world.subscriber.patch("me/preferences/", {"time_zone": "asia/shanghai"})["time_zone"] == "Asia/Shanghai"
    world.subscriber.user.refresh_from_db()
    form = {"workspace": "billing", "permission": "consume", "reason": "x", "expires_at": "2099-01-31 08:00"}
    assert not world.subscriber.submit(f"/marketplace/{asset['id']}/subscribe/", **form)
    assert "2099-01-31 08:00 CST" in world.subscriber.page("/subscriptions/")
    assert "2099-01-31 00:00 UTC" in world.curator.page("/approvals/")


def test_a_chosen_language_wins_over_the_browsers(people):
    def language(asked):
        return people.owner.browser.get("/", headers={"Accept-Language": asked})["Content-Language"]

    assert (language("zh-CN"), language("en-GB")) == ("zh-hans", "en")
    assert not people.owner.submit("/preferences/", language="zh-hans")
    assert language("en-GB") == "zh-hans"
    assert "language" in people.owner.patch("me/preferences/", {"language": "xx"}, 400)
    assert people.owner.get("me/preferences/") == {"language": "zh-hans", "time_zone": "", "muted": []}
