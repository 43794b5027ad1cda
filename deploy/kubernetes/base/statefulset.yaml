apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: foundry
  labels:
    app.kubernetes.io/name: foundry
spec:
  replicas: 3
  serviceName: foundry-nodes
  # A drained node is not ready, which must not hold up scaling. Updates still go one at a time.
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels:
      app.kubernetes.io/name: foundry
  template:
    metadata:
      labels:
        app.kubernetes.io/name: foundry
    spec:
      automountServiceAccountToken: false
      # These would add variables named FOUNDRY_*.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      # All nodes need the same architecture, which is the image's.
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: foundry
      securityContext:
        runAsNonRoot: true
        runAsUser: 7741
        runAsGroup: 7741
        fsGroup: 7741
        # Otherwise each start changes the modes of the keys, and of every file in a checkout.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: foundry
          image: foundry
          ports:
            - {name: http, containerPort: 7741}
            - {name: cluster, containerPort: 7743}
          # Any other variable of docs/settings.md goes in the same secret.
          envFrom:
            - secretRef: {name: foundry}
          env:
            # No node starts without these two, since it would make its own.
            - name: FOUNDRY_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: foundry, key: FOUNDRY_DATABASE_URL}
            - name: FOUNDRY_SECRET_KEY
              valueFrom:
                secretKeyRef: {name: foundry, key: FOUNDRY_SECRET_KEY}
            # A volume's root belongs to root, and is open to the group.
            - name: FOUNDRY_HOME
              value: /var/lib/foundry/home
            - name: FOUNDRY_LISTEN
              value: ":7741"
            # A node must reach itself at start, when its name may not resolve yet. The brackets suit IPv4 too.
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: FOUNDRY_CLUSTER_LISTEN
              value: "[$(POD_IP)]:7743"
          # The port opens after the migrations.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          # /readyz fails while the database is away, which no restart mends.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Requests still come until the pod has left the service.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /var/lib/foundry}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 50Gi
