# Lets the judge run code items. The runtime's default profiles forbid the namespaces and mounts that bubblewrap makes.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: judge
      spec:
        template:
          spec:
            securityContext:
              seccompProfile: { type: Unconfined }
              appArmorProfile: { type: Unconfined }
  # No stricter level admits an unconfined profile.
  - target: { kind: Namespace }
    patch: |-
      - { op: add, path: /metadata/labels/pod-security.kubernetes.io~1enforce, value: privileged }
      - { op: add, path: /metadata/labels/pod-security.kubernetes.io~1warn, value: restricted }
