# The backbone on Kubernetes. See docs/reference/deploying.md. This file is here to share config/, nats/ and the secrets with
# Compose, since kustomize reads nothing above its own folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: assay

images:
  - name: assay
    newName: registry.example.org/assay
    newTag: 0.1.0

resources:
  - kubernetes/namespace.yaml
  - kubernetes/network.yaml
  - kubernetes/nats.yaml
  - kubernetes/postgres.yaml
  - kubernetes/analytics.yaml
  - kubernetes/workers.yaml

components:
  - kubernetes/service
  # - kubernetes/tls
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
