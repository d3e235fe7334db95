# Replicas report the same backlog, hence max. The threshold is the backlog for each replica, and is not tuned.
# A reply stays queued while it is judged, so a slow LLM judge adds replicas that may not help.
# Never scale to zero: the workers report the backlog, and the generator starts runs.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: generator
spec:
  scaleTargetRef: { name: generator }
  minReplicaCount: 2
  maxReplicaCount: 6
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        query: max(assay_backlog{namespace="assay",queue="assay.work.query"})
        threshold: "16"
        ignoreNullValues: "false"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: judge
spec:
  scaleTargetRef: { name: judge }
  minReplicaCount: 2
  maxReplicaCount: 8
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        query: max(assay_backlog{namespace="assay",queue="assay.work.reply"})
        threshold: "512"
        ignoreNullValues: "false"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: scorer
spec:
  scaleTargetRef: { name: scorer }
  minReplicaCount: 2
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.monitoring:9090
        query: max(assay_backlog{namespace="assay",queue="assay.work.verdict"})
        threshold: "64"
        ignoreNullValues: "false"
