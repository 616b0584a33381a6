"""Inputs on which a careless rule would compare every object with every other. Each takes a number of objects."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Object = dict[str, Any]


@dataclass
class Input:
    rule: str
    """One that must report, which shows that the input is what it is meant to be."""
    new: list[Object]
    deployed: list[Object] = field(default_factory=list)
    existing: list[Object] = field(default_factory=list)
    is_one_line: bool = False
    options: tuple[str, ...] = ()


def resource(api_version: str, kind: str, name: str, spec: Object, **metadata: Any) -> Object:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def claim(name: str, size: str = "1Gi", **metadata: Any) -> Object:
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    return resource("v1", "PersistentVolumeClaim", name, spec, **metadata)


def pods(app: str, claims: list[str], image: str = "app:1", **container: Any) -> Object:
    mounts = [{"name": f"v{number}", "mountPath": f"/v{number}"} for number in range(max(len(claims), 1))]
    volumes = [{"name": f"v{n}", "persistentVolumeClaim": {"claimName": name}} for n, name in enumerate(claims)]
    spec = {"containers": [{"name": "app", "image": image, "volumeMounts": mounts, **container}], "volumes": volumes}
    labels = {"app": app, "tier": "all"}
    return {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}}


def deployment(name: str, *claims: str, image: str = "app:1", **metadata: Any) -> Object:
    return resource("apps/v1", "Deployment", name, pods(name, list(claims), image), **metadata)


def stateful_set(name: str, image: str = "app:1", **container: Any) -> Object:
    spec = pods(name, [], image, **container) | {"replicas": 3, "volumeClaimTemplates": [claim("v0")]}
    return resource("apps/v1", "StatefulSet", name, spec)


def service(name: str, **selector: str) -> Object:
    return resource("v1", "Service", name, {"selector": selector})


def stored(object: Object) -> Object:
    return object | {"metadata": object["metadata"] | {"uid": object["metadata"]["name"]}}


def findings_in_one_line(size: int) -> Input:
    return Input("claim-size-typo", [claim(f"c{n}", "100m") for n in range(size)], is_one_line=True)


def fixes_in_one_line(size: int) -> Input:
    claims = [claim(f"c{n}", "100m") for n in range(size // 2)]
    workloads = [deployment(f"d{n}", f"c{n}") for n in range(size // 2)]
    return Input("claim-size-typo", claims + workloads, is_one_line=True, options=("--fix",))


def workloads_on_one_claim(size: int) -> Input:
    return Input("rwo-shared-claim", [claim("data")] + [deployment(f"d{n}", "data") for n in range(size)])


def pinned_workloads_on_one_claim(size: int) -> Input:
    shape = workloads_on_one_claim(size)
    for workload in shape.new[1:-1]:
        workload["spec"]["template"]["spec"]["nodeName"] = "node-1"
    return shape


def workloads_that_follow_each_other(size: int) -> Input:
    shape = workloads_on_one_claim(size)
    for number, workload in enumerate(shape.new[2:-1]):
        term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": f"d{number}"}}}
        affinity = {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
        workload["spec"]["template"]["spec"]["affinity"] = affinity
    return shape


def hooks_on_one_claim(size: int) -> Input:
    hook = {"helm.sh/hook": "pre-install"}
    jobs = [resource("batch/v1", "Job", f"j{n}", pods("job", ["data"]), annotations=hook) for n in range(size)]
    return Input("hook-needs-release-claim", [claim("data"), *jobs])


def workloads_that_leave_one_claim(size: int) -> Input:
    names = [f"d{n}" for n in range(size // 2)]
    new = [object for name in names for object in (deployment(name, name), claim(name))]
    return Input("claim-removed", new, [claim("data")] + [deployment(name, "data") for name in names])


def one_workload_on_many_claims(size: int) -> Input:
    def release(prefix: str) -> list[Object]:
        names = [f"{prefix}{n}" for n in range(size)]
        return [deployment("web", *names), *map(claim, names)]

    return Input("claim-removed", release("new"), release("old"))


def renamed_stateful_sets(size: int) -> Input:
    new, old = ([stateful_set(f"{prefix}-db-{n}") for n in range(size)] for prefix in ("new", "old"))
    return Input("claims-stranded", new, old)


def moved_stateful_sets(size: int) -> Input:
    def in_namespaces(prefix: str) -> list[Object]:
        return [{**stateful_set("db"), "metadata": {"name": "db", "namespace": f"{prefix}-{n}"}} for n in range(size)]

    return Input("claims-stranded", in_namespaces("new"), in_namespaces("old"))


def renamed_deployments(size: int) -> Input:
    def release(prefix: str) -> list[Object]:
        names = [f"{prefix}-{n}" for n in range(size // 2)]
        return [object for name in names for object in (deployment(name, name, image="postgres:16"), claim(name))]

    return Input("claim-removed", release("new"), release("old"))


def renamed_workloads_on_one_claim(size: int) -> Input:
    def release(prefix: str) -> list[Object]:
        return [claim(prefix), *(deployment(f"{prefix}-{n}", prefix) for n in range(size))]

    return Input("claim-removed", release("new"), release("old"))


def an_operator_in_each_namespace(size: int) -> Input:
    def operator(number: int, *args: str) -> Object:
        spec = pods("operator", [], "prometheus-operator/prometheus-operator:v0.80.0", args=list(args))
        return resource("apps/v1", "Deployment", "operator", spec, namespace=f"n{number}")

    return Input("competing-operators", [operator(n, f"--namespaces=n{n}") for n in range(size)] + [operator(size)])


def services_that_lose_their_pods(size: int) -> Input:
    names = [f"d{n}" for n in range(size // 2)]
    services = [service(name, app=name, tier="all") for name in names]
    old = [deployment(name, name) for name in names]
    new = [object | {"spec": pods("other", [name])} for name, object in zip(names, old)]
    return Input("service-loses-pods", new, old, services)


def services_over_all_pods(size: int) -> Input:
    workloads = [deployment(f"d{n}") for n in range(size // 2)] + [stateful_set("db")]
    old, new = ([service(f"s{n}", tier=tier) for n in range(size // 2)] for tier in ("all", "none"))
    return Input("service-loses-pods", workloads + new, workloads + old)


def quorums_that_roll(size: int) -> Input:
    new, old = ([stateful_set(f"db-{n}", f"etcd:v3.5.{patch}") for n in range(size)] for patch in (2, 1))
    return Input("quorum-at-risk", new, old)


def stuck_sets_among_their_pods(size: int) -> Input:
    names = [f"db-{n}" for n in range(size // 2)]
    waiting = {"containerStatuses": [{"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}

    def pod(name: str) -> Object:
        owner = {"kind": "StatefulSet", "name": name, "uid": name, "controller": True}
        return stored(resource("v1", "Pod", f"{name}-2", {}, ownerReferences=[owner])) | {"status": waiting}

    old = [stateful_set(name) for name in names]
    new = [stateful_set(name, "app:2") for name in names]
    return Input("rollout-stuck", new, old, [*map(stored, old), *map(pod, names)])


def hook_claims_among_many_pods(size: int) -> Input:
    hook = {"helm.sh/hook": "pre-upgrade"}
    names = [f"c{n}" for n in range(size // 2)]
    claims = [claim(name, annotations=hook) for name in names]
    specs = [pods(name, [name])["template"]["spec"] | {"nodeName": "node-1"} for name in names]
    holders = [stored(resource("v1", "Pod", name, spec)) for name, spec in zip(names, specs)]
    return Input("hook-claim-recreated", claims, claims, [*map(stored, claims), *holders])


def an_autoscaler_for_each_workload(size: int) -> Input:
    def release(name: str) -> list[Object]:
        spec = {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}, "maxReplicas": 3}
        return [claim(name), deployment(name, name), resource("autoscaling/v2", "HorizontalPodAutoscaler", name, spec)]

    return Input("rwo-replicas", [object for n in range(size // 3) for object in release(f"d{n}")])


def removed_namespaces(size: int) -> Input:
    names = [f"n{n}" for n in range(size // 2)]
    old = [resource("v1", "Namespace", name, {}) for name in names]
    return Input("owner-deletes-claims", [claim("a")], old, [stored(claim("data", namespace=name)) for name in names])


def typos_and_variables(size: int) -> Input:
    claims = [claim(f"c{n}", "${SIZE}") for n in range(size)]
    for object in claims:
        object["spec"]["storageClass"] = "fast"
    return Input("field-misspelt", claims, claims)


def grown_databases_among_their_claims(size: int) -> Input:
    def clusters(storage: str) -> list[Object]:
        spec = {"imageName": "postgresql:16.9", "storage": {"size": storage}}
        return [resource("postgresql.cnpg.io/v1", "Cluster", f"db{n}", spec) for n in range(size // 2)]

    default = {"storageclass.kubernetes.io/is-default-class": "true"}
    fixed = resource("storage.k8s.io/v1", "StorageClass", "fixed", {}, annotations=default)
    claims = [stored(claim(f"db{n}-1")) for n in range(size // 2)]
    for object in claims:
        object["spec"]["storageClassName"] = "fixed"
    return Input("operator-stalls", clusters("2Gi"), clusters("1Gi"), [fixed, *claims])


def node_pools_among_many_kafkas(size: int) -> Input:
    def release(name: str, replicas: int) -> list[Object]:
        spec = {"replicas": replicas, "storage": {"type": "persistent-claim", "size": "1Gi"}}
        unchecked = {"strimzi.io/skip-broker-scaledown-check": "true"}
        kafka = resource("kafka.strimzi.io/v1", "Kafka", name, {}, annotations=unchecked)
        return [
            kafka,
            resource("kafka.strimzi.io/v1", "KafkaNodePool", name, spec, labels={"strimzi.io/cluster": name}),
        ]

    new, old = ([object for n in range(size // 2) for object in release(f"k{n}", count)] for count in (2, 3))
    return Input("claims-stranded", new, old)


def removed_claims_among_static_volumes(size: int) -> Input:
    claims, volumes = [claim(f"c{n}") for n in range(size // 2)], []
    for number, object in enumerate(claims):
        labels = {"use": f"c{number}"}
        object["spec"] |= {"storageClassName": "static", "selector": {"matchLabels": labels}}
        spec = {"storageClassName": "static", "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}}
        volumes.append(resource("v1", "PersistentVolume", f"v{number}", spec, labels=labels))
    return Input("claim-removed", [claim("other")], claims + volumes)


def mistyped_claims(size: int) -> Input:
    claims = [claim(f"data-{n}") for n in range(size // 2)]
    return Input("claim-missing", claims + [deployment(f"d{n}", f"daat-{n}") for n in range(size // 2)])


def stateful_sets_over_a_quota(size: int) -> Input:
    quota = resource("v1", "ResourceQuota", "storage", {"hard": {"requests.storage": "10Gi"}})
    existing = [stored(claim(f"v0-db{n}-0")) for n in range(size // 2)]
    return Input("does-not-fit", [stateful_set(f"db{n}") for n in range(size // 2)], [], [quota, *existing])


SHAPES: list[Callable[[int], Input]] = [
    findings_in_one_line,
    fixes_in_one_line,
    workloads_on_one_claim,
    pinned_workloads_on_one_claim,
    workloads_that_follow_each_other,
    hooks_on_one_claim,
    workloads_that_leave_one_claim,
    one_workload_on_many_claims,
    renamed_stateful_sets,
    moved_stateful_sets,
    renamed_deployments,
    renamed_workloads_on_one_claim,
    an_operator_in_each_namespace,
    services_that_lose_their_pods,
    services_over_all_pods,
    quorums_that_roll,
    stuck_sets_among_their_pods,
    hook_claims_among_many_pods,
    an_autoscaler_for_each_workload,
    removed_namespaces,
    typos_and_variables,
    grown_databases_among_their_claims,
    node_pools_among_many_kafkas,
    removed_claims_among_static_volumes,
    mistyped_claims,
    stateful_sets_over_a_quota,
]
