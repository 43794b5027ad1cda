apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: foundry
  labels:
    app.kubernetes.io/name: foundry
spec:
  maxUnavailable: 1
  # A drained node is not ready, and may go.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: foundry
