"""The containers that deploy/ describes, as Compose and kustomize render them."""

import base64
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.support.servers import require_program

CHECKOUT = Path(__file__).resolve().parents[2]
SERVICES = ("analytics", "generator", "judge", "scorer")
PROBES = ("startupProbe", "readinessProbe", "livenessProbe")


@dataclass
class Container:
    name: str
    command: list[str]
    environment: dict[str, str]
    mounts: dict[str, dict[str, str]]
    """The files in each mounted folder."""
    hosts: list[str]
    """The names by which other containers reach it."""
    checks: list[list[str]]
    probes: list[str] = field(default_factory=list)


def operators_copy(folder):
    """deploy/ with new secrets, and without those of whoever runs the tests."""
    deploy = shutil.copytree(CHECKOUT / "deploy", folder / "deploy", ignore=shutil.ignore_patterns("*.env"))
    output("sh", deploy / "make-secrets.sh")
    return deploy


def output(*command):
    # Compose would prefer a password in the caller's environment to the file's.
    environment = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def dockerfile(instruction):
    return re.findall(rf"^{instruction} (.*)", (CHECKOUT / "deploy/Dockerfile").read_text(), re.MULTILINE)


def _entrypoint():
    return json.loads(dockerfile("ENTRYPOINT")[-1])


def compose(deploy, *overlays):
    docker = shutil.which("docker")
    if docker and subprocess.run([docker, "compose", "version"], capture_output=True).returncode == 0:
        program = [docker, "compose"]
    else:
        program = [require_program("docker-compose")]
    files = [f"--file={deploy / name}" for name in ("compose.yaml", *overlays)]
    return json.loads(output(*program, *files, "config", "--format", "json"))["services"]


def compose_containers(deploy):
    def files(volume):
        found = Path(volume["source"]).iterdir() if volume["type"] == "bind" else ()
        return {path.name: path.read_text() for path in found}

    return [
        Container(
            name,
            _entrypoint() * ("build" in service) + service["command"],
            service["environment"],
            {volume["target"]: files(volume) for volume in service.get("volumes", ())},
            hosts=[name],
            checks=[service["healthcheck"]["test"][1:]],
        )
        for name, service in compose(deploy).items()
    ]


def switch_on_components(deploy):
    path = deploy / "kustomization.yaml"
    path.write_text(path.read_text().replace("# - kubernetes/", "- kubernetes/"))


def manifests(deploy):
    return list(yaml.safe_load_all(output(require_program("kubectl"), "kustomize", deploy)))


def of_kind(documents, *kinds):
    return {each["metadata"]["name"]: each for each in documents if each["kind"] in kinds}


def selects(selector, workload):
    return selector.items() <= workload["spec"]["template"]["metadata"]["labels"].items()


def pod_containers(documents, **secrets):
    """Every pod of a StatefulSet, and one of a Deployment. `secrets` are those that the operator makes."""
    data = {("ConfigMap", name): each["data"] for name, each in of_kind(documents, "ConfigMap").items()}
    data |= {("Secret", name): values for name, values in secrets.items()}
    for name, secret in of_kind(documents, "Secret").items():
        data["Secret", name] = {key: base64.b64decode(text).decode() for key, text in secret.get("data", {}).items()}
    found = []
    for name, workload in of_kind(documents, "Deployment", "StatefulSet").items():
        spec = workload["spec"]
        services = {
            host: service["spec"]
            for host, service in of_kind(documents, "Service").items()
            if selects(service["spec"]["selector"], workload)
        }
        if services.get(spec.get("serviceName"), {}).get("clusterIP") == "None":
            pods = {f"{name}-{n}": [f"{name}-{n}.{spec['serviceName']}"] for n in range(spec["replicas"])}
        else:
            pods = {name: list(services)}
        found += [_pod_container(pod, hosts, spec, data) for pod, hosts in pods.items()]
    return found


def _pod_container(name, hosts, spec, data):
    pod = spec["template"]["spec"]
    [container] = pod["containers"]
    volumes = {claim["metadata"]["name"]: {} for claim in spec.get("volumeClaimTemplates", ())}
    volumes |= {volume["name"]: _volume_files(volume, data) for volume in pod["volumes"]}
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    probes = [container[probe] for probe in PROBES if probe in container]
    gets = [probe["httpGet"] for probe in probes if "httpGet" in probe]
    return Container(
        name,
        _entrypoint() * (container["name"] == "assay") + container["args"],
        _pod_environment(name, container, data),
        {mount["mountPath"]: volumes[mount["name"]] for mount in container["volumeMounts"]},
        hosts,
        checks=[probe["exec"]["command"] for probe in probes if "exec" in probe],
        probes=[f"http://127.0.0.1:{ports[get['port']]}{get['path']}" for get in gets],
    )


def _volume_files(volume, data):
    if "configMap" in volume:
        return data["ConfigMap", volume["configMap"]["name"]]
    return data["Secret", volume["secret"]["secretName"]] if "secret" in volume else {}


def _pod_environment(name, container, data):
    environment = {}
    for source in container.get("envFrom", ()):
        environment |= data["Secret", source["secretRef"]["name"]]
    for variable in container["env"]:
        if "value" in variable:
            # As in Kubernetes, a variable sees only those before it.
            value = re.sub(r"\$\((\w+)\)", lambda match: environment[match[1]], variable["value"])
        elif reference := variable["valueFrom"].get("secretKeyRef"):
            value = data["Secret", reference["name"]][reference["key"]]
        else:
            value = {"metadata.name": name}[variable["valueFrom"]["fieldRef"]["fieldPath"]]
        environment[variable["name"]] = value
    return environment
