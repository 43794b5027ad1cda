apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: foundry
spec:
  template:
    spec:
      # Kubernetes uncovers /proc only in a pod with a user namespace of its own.
      hostUsers: false
      containers:
        - name: foundry
          # The sandboxes share these.
          resources:
            requests: {cpu: 2, memory: 8Gi}
          # Bubblewrap makes namespaces, mounts in them, and mounts a /proc.
          securityContext:
            seccompProfile: {type: Unconfined}
            appArmorProfile: {type: Unconfined}
            procMount: Unmasked
