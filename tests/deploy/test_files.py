"""What can be known of deploy/ without running it."""

import re
import stat
import tomllib

import kubernetes_validate
import pytest
from typer.testing import CliRunner

from assay.settings import Settings
from assay_cli.serve import GRACE_SECONDS
from tests.deploy import reading
from tests.deploy.reading import CHECKOUT, SERVICES, of_kind, selects
from tests.support.cli import app

KUBERNETES = "1.31"
CONNECTIONS_PER_REPLICA = 25


@pytest.fixture(scope="module")
def deploy(tmp_path_factory):
    folder = reading.operators_copy(tmp_path_factory.mktemp("deploy"))
    (folder / "keys.env").write_text("LAB_KEY=secret\n")
    return folder


@pytest.fixture(scope="module")
def plain(deploy):
    return reading.manifests(deploy)


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    folder = reading.operators_copy(tmp_path_factory.mktemp("extended"))
    reading.switch_on_components(folder)
    return reading.manifests(folder)


def pod_of(workload):
    pod = workload["spec"]["template"]["spec"]
    return pod, pod["containers"][0]


def test_secrets_are_random_private_kept_and_ignored(tmp_path):
    one, other = (reading.operators_copy(tmp_path / name) for name in "ab")
    text = (one / ".env").read_text()
    assert len(set(re.findall(r"=([a-z]\w{48})$", text + (other / ".env").read_text(), re.MULTILINE))) == 6
    reading.output("sh", one / "make-secrets.sh")
    assert (one / ".env").read_text() == text
    files = list(one.glob("*.env"))
    assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600] * 3
    reading.output("git", "init", one)
    assert len(reading.output("git", "-C", one, "check-ignore", *files).splitlines()) == 3


def test_compose_has_no_default_password(tmp_path):
    folder = reading.operators_copy(tmp_path)
    (folder / ".env").unlink()
    with pytest.raises(RuntimeError, match=r"run make-secrets\.sh"):
        reading.compose(folder)


def test_the_image_is_not_root_and_is_built_from_the_wheels_sources_alone():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    folders = {package.split("/")[0] for package in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]}
    [lock] = re.findall(r"--constraint /source/(\S+)", " ".join(reading.dockerfile("RUN")))
    rules = [line for line in (CHECKOUT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    admitted = {rule[1:] for rule in rules if rule.startswith("!")}
    assert rules[0] == "*" and admitted == {"pyproject.toml", project["project"]["readme"], lock, *folders}
    assert (CHECKOUT / lock).exists() and int(reading.dockerfile("USER")[-1]) > 0


def test_the_brokers_users_are_those_that_assay_prints():
    assert (CHECKOUT / "deploy/nats/users.conf").read_text() == CliRunner().invoke(app, ["nats-users"]).stdout


def test_compose_publishes_on_loopback_and_waits_for_draining(deploy):
    services = reading.compose(deploy)
    ports = {(name, port["host_ip"], port["target"]) for name in services for port in services[name].get("ports", ())}
    assert ports == {("analytics", "127.0.0.1", 50051), ("analytics", "127.0.0.1", 8470), ("nats", "127.0.0.1", 4222)}
    assert all(int(services[name]["stop_grace_period"].removesuffix("s")) > GRACE_SECONDS for name in SERVICES)


def test_compose_with_tls_opens_only_the_two_ports_that_speak_it(tmp_path):
    deploy = reading.operators_copy(tmp_path)
    with (deploy / ".env").open("a") as variables:
        variables.write("ASSAY_PUBLISH=0.0.0.0\n")
    services = reading.compose(deploy, "compose.tls.yaml")
    ports = {(name, port["host_ip"], port["target"]) for name in services for port in services[name].get("ports", ())}
    assert ports == {("analytics", "0.0.0.0", 50051), ("analytics", "0.0.0.0", 8470), ("nats", "127.0.0.1", 4222)}
    assert {volume["target"] for volume in services["analytics"]["volumes"]} == {"/etc/assay", "/etc/tls", "/tmp"}
    assert services["analytics"]["environment"]["ASSAY_GRPC_TLS_KEY"] == "/etc/tls/tls.key"


def test_the_sandbox_loosens_only_the_judges_profiles(deploy, extended):
    services = reading.compose(deploy, "compose.sandbox.yaml")
    assert [name for name in services if "seccomp=unconfined" in services[name]["security_opt"]] == ["judge"]
    assert "no-new-privileges:true" in services["judge"]["security_opt"]
    pods = {name: pod_of(each)[0]["securityContext"] for name, each in of_kind(extended, "Deployment").items()}
    assert [name for name in pods if pods[name]["seccompProfile"]["type"] == "Unconfined"] == ["judge"]
    assert pods["judge"]["runAsNonRoot"]


@pytest.mark.parametrize("name", SERVICES)
def test_compose_and_kubernetes_give_a_service_the_same_known_settings(deploy, plain, name):
    composed, pod = (
        next(container for container in containers if container.name == name)
        for containers in (reading.compose_containers(deploy), reading.pod_containers(plain))
    )
    ours, theirs = (
        {key: value for key, value in container.environment.items() if key.startswith("ASSAY_")}
        for container in (composed, pod)
    )
    assert set(theirs) <= {f"ASSAY_{field.upper()}" for field in Settings.model_fields}
    if theirs.pop("ASSAY_NATS_REPLICAS", None):
        [theirs["ASSAY_NATS_URL"]] = set(re.sub(r"nats-\d\.", "", theirs["ASSAY_NATS_URL"]).split(","))
    assert (composed.command, ours) == (pod.command, theirs)
    assert ("LAB_KEY" in composed.environment) == ("LAB_KEY" in pod.environment) == (name in ("generator", "judge"))


def test_manifests_fit_the_strict_schemas(plain, extended):
    unchecked = set()
    for document in plain + [each for each in extended if each not in plain]:
        try:
            kubernetes_validate.validate(document, KUBERNETES, strict=True)
        except kubernetes_validate.SchemaNotFoundError:
            unchecked.add(document["kind"])
    assert unchecked == {"ScaledObject"}


def test_every_pod_is_confined_and_limited(plain):
    workloads = of_kind(plain, "Deployment", "StatefulSet")
    assert set(workloads) == {*SERVICES, "nats", "postgres"}
    for pod, container in map(pod_of, workloads.values()):
        assert pod["securityContext"]["runAsNonRoot"] and not pod["automountServiceAccountToken"]
        assert pod["securityContext"]["seccompProfile"] == {"type": "RuntimeDefault"}
        assert container["securityContext"] == {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        }
        assert [set(container["resources"][kind]) for kind in ("requests", "limits")] == [{"cpu", "memory"}] * 2
        sleep = container.get("lifecycle", {}).get("preStop", {}).get("exec", {}).get("command", [0])[-1]
        assert pod["terminationGracePeriodSeconds"] > GRACE_SECONDS + int(sleep)


def test_services_budgets_and_policies_reach_the_pods_and_ports_that_exist(plain):
    workloads = of_kind(plain, "Deployment", "StatefulSet")
    ports = {name: {port["containerPort"] for port in pod_of(each)[1]["ports"]} for name, each in workloads.items()}
    for container in reading.pod_containers(plain):
        text = " ".join([*container.environment.values(), *container.mounts.get("/etc/nats", {}).values()])
        listening = {int(port) for port in re.findall(r"0\.0\.0\.0:(\d+)", text)} or {5432}
        assert listening == ports[container.name.split("-")[0]]
    for name, service in of_kind(plain, "Service").items():
        assert [each for each in workloads if selects(service["spec"]["selector"], workloads[each])] == [name]
        assert {port["port"] for port in service["spec"]["ports"]} <= ports[name]
    budgets = of_kind(plain, "PodDisruptionBudget")
    assert set(budgets) == {name for name in workloads if workloads[name]["spec"]["replicas"] > 1}
    assert all(selects(budgets[name]["spec"]["selector"]["matchLabels"], workloads[name]) for name in budgets)
    rules = [rule for policy in of_kind(plain, "NetworkPolicy").values() for rule in policy["spec"]["ingress"]]
    assert {port["port"] for rule in rules for port in rule["ports"]} == set().union(*ports.values()) - {8222}
    assert {port["port"] for rule in rules if "from" not in rule for port in rule["ports"]} == {4222, 8470, 50051}


def test_whoever_has_the_databases_address_may_reach_it_even_when_scaled_up(plain, extended):
    users = {each.name for each in reading.pod_containers(plain) if "ASSAY_DATABASE_URL" in each.environment}
    [rule] = of_kind(plain, "NetworkPolicy")["postgres"]["spec"]["ingress"]
    assert set(rule["from"][0]["podSelector"]["matchExpressions"][0]["values"]) == users
    deployments, scalers = of_kind(extended, "Deployment"), of_kind(extended, "ScaledObject")
    assert not any("replicas" in deployments[name]["spec"] for name in scalers)
    most = sum(
        (deployments[name]["spec"].get("replicas") or scalers[name]["spec"]["maxReplicaCount"])
        + deployments[name]["spec"]["strategy"]["rollingUpdate"]["maxSurge"]
        for name in users
    )
    setting = pod_of(of_kind(plain, "StatefulSet")["postgres"])[1]["args"][-1]
    assert most * CONNECTIONS_PER_REPLICA < int(setting.removeprefix("max_connections="))
