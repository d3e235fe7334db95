# TLS for gRPC and the web page, from the secret analytics-tls.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: analytics
      spec:
        template:
          spec:
            containers:
              - name: assay
                env:
                  - { name: ASSAY_GRPC_TLS_CERT, value: /etc/tls/tls.crt }
                  - { name: ASSAY_GRPC_TLS_KEY, value: /etc/tls/tls.key }
                volumeMounts:
                  - { name: tls, mountPath: /etc/tls, readOnly: true }
            volumes:
              - name: tls
                secret: { secretName: analytics-tls }
