# The backbone on Kubernetes. See docs/operating.md. This file is here to share config/, nats/ and the secrets with
# Compose, since kustomize reads nothing above its own folder.
#
# At the first start, services restart until NATS and PostgreSQL are up. Resource requests are starting points.
# Apply again after any edit. After changing NATS_PASSWORD_ROUTES, delete all three NATS pods together.
# Add a team's NATS user as compose.yaml describes, with `kubectl apply` and `kubectl exec` in place of Compose.
# An ingress for the page points at the port `web`. It must pass Authorization on, accept requests of 4 MB, and wait
# for your slowest report. `GET /` needs no token, so it can be the health check.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: assay

images:
  - name: assay
    newName: registry.example.org/assay
    newTag: 0.2.0

resources:
  - kubernetes/namespace.yaml
  - kubernetes/network.yaml
  - kubernetes/nats.yaml
  # For your own server, drop this and change the URL in kubernetes/service/database.yaml.
  # A replica of analytics, the generator or the scorer opens up to 25 connections.
  - kubernetes/postgres.yaml
  - kubernetes/analytics.yaml
  - kubernetes/workers.yaml

components:
  - kubernetes/service
  # Every client but a port-forward needs TLS. Restart analytics after renewing its secret, which you make with:
  #   kubectl -n assay create secret tls analytics-tls --cert server.crt --key server.key
  # - kubernetes/tls
  # Scaling on backlog needs KEDA, and a Prometheus that scrapes pods by their prometheus.io annotations and labels
  # them with `namespace`. Put its address in kubernetes/autoscaling/backlog.yaml.
  # - kubernetes/autoscaling
  # - kubernetes/sandbox

configMapGenerator:
  - name: nats
    files: [nats/server.conf, nats/cluster.conf, nats/users.conf]
  - name: assay
    files: [config/assay.toml]
    # Under a fixed name, an edit reaches the running pods and restarts none.
    options: { disableNameSuffixHash: true }

secretGenerator:
  - { name: passwords, envs: [.env] }
  - { name: keys, envs: [keys.env] }
  - { name: readers, envs: [readers.env] }
