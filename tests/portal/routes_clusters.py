"""The part of routes.py for operating clusters."""

from topics.models import Topic
from topics.reassignment.models import Reassignment

_ALL, _USERS, _ORDERS = "AURFODVNSCXZ", "AURFODVNS", "AURODV"
_PLAN = {"partitions": [{"topic": "orders.private", "partition": 0, "replicas": [9]}]}
_STOP = {"what": "reads", "reason": "x"}
PAGES = {
    "/clusters/": _ALL,
    "/clusters/local/": _USERS,
    "/clusters/local/partitions/": "AU",
    "/clusters/local/reassignments/": "AU",
    **{f"/clusters/local/{verb}/": "A" for verb in ("reassign", "switch-leader", "restore-leaders", "stop", "vacate")},
    "/topics/{topic}/partitions/": _ORDERS,
    "/topics/{topic}/reassign/": "AO",
    **{f"/topics/{{topic}}/{verb}/": "A" for verb in ("switch-leader", "restore-leaders", "stop")},
    **{f"/reassignments/{{move}}/{part}": _ORDERS for part in ("", "verify/", "before.json", "plan.json")},
    "/reassignments/{move}/throttle/": "A",
    "/reassignments/{move}/cancel/": "A",
    "/reassignments/{move}/rollback/": "AO",
    "/stops/{stop}/resume/": "A",
}
API = {
    "GET clusters/local/brokers/": ("AU",),
    "GET clusters/local/partitions/": ("AU",),
    "GET clusters/local/traffic/": ("AU",),
    "POST clusters/local/reassignments/": ("A", {"plan": _PLAN}, 400),
    "POST clusters/local/reassignments/generate/": ("A",),
    "POST clusters/local/leaders/switch/": ("A", {"topic": "orders.private", "partition": 0, "broker": 1}, 400),
    "POST clusters/local/leaders/vacate/": ("A", {"broker": 1}, 400),
    "POST clusters/local/leaders/restore/": ("A", None, 409),
    "POST clusters/local/stop/": ("A", _STOP | {"confirm": "local"}),
    "GET topics/{topic}/partitions/": (_ORDERS,),
    "GET topics/{topic}/traffic/": (_ORDERS,),
    "POST topics/{topic}/reassignments/": ("AO", {"plan": _PLAN}, 400),
    "POST topics/{topic}/reassignments/generate/": ("AO",),
    "POST topics/{topic}/leaders/switch/": ("A", {"partition": 0, "broker": 1}, 400),
    "POST topics/{topic}/leaders/restore/": ("A", None, 409),
    "POST topics/{topic}/stop/": ("A", _STOP | {"confirm": "orders.private"}),
    "GET reassignments/": (_ALL,),
    "GET reassignments/{move}/": (_ORDERS,),
    "GET reassignments/{move}/verify/": (_ORDERS,),
    "POST reassignments/{move}/throttle/": ("A", {"throttle": 1000}),
    "POST reassignments/{move}/cancel/": ("A",),
    "POST reassignments/{move}/rollback/": ("AO", None, 409),
    "GET stops/": (_ALL,),
    "GET stops/{stop}/": (_ORDERS + "N",),
    "POST stops/{stop}/resume/": ("A",),
}


def stage(world, broker, ids):
    """One broker allows no real plan, so the reassignment is written down directly."""
    topic = Topic.objects.get(pk=world.topic("orders.operated"))
    move = Reassignment.objects.create(
        cluster=topic.cluster,
        topic=topic,
        kind="plan",
        actor=world.admin.user,
        entries=[[topic.name, 0, [1], [2]]],
        topic_ids={topic.name: str(topic.kafka_id)},
        partitions=1,
    )
    return {"move": move.pk, "stop": world.admin.post(f"topics/{topic.pk}/stop/", **_STOP, confirm=topic.name)["id"]}
