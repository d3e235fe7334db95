# service/ adds the probes, the security contexts and the database's address.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: analytics
spec:
  replicas: 2
  selector:
    matchLabels: { app: analytics }
  template:
    metadata:
      labels: { app: analytics }
    spec:
      containers:
        - name: assay
          image: assay
          args: [serve, analytics]
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "2", memory: 4Gi }
          env:
            - { name: ASSAY_GRPC_LISTEN, value: "0.0.0.0:50051" }
            - { name: ASSAY_HTTP_LISTEN, value: "0.0.0.0:8470" }
            - { name: ASSAY_AUTH, value: tokens }
            - { name: ASSAY_CONFIG, value: /etc/assay/assay.toml }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: web, containerPort: 8470 }
          # New calls still arrive for a moment after a pod is told to end.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
          volumeMounts:
            - { name: config, mountPath: /etc/assay, readOnly: true }
      volumes:
        - name: config
          configMap: { name: assay }
---
apiVersion: v1
kind: Service
metadata:
  name: analytics
spec:
  selector: { app: analytics }
  ports:
    - { name: grpc, port: 50051 }
    - { name: web, port: 8470 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: analytics
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app: analytics }
