# Any node takes any request, so an ingress needs no affinity.
apiVersion: v1
kind: Service
metadata:
  name: foundry
  labels:
    app.kubernetes.io/name: foundry
spec:
  selector:
    app.kubernetes.io/name: foundry
  ports:
    - {name: http, port: 7741, targetPort: http}
---
# A name for each node, such as foundry-0.foundry-nodes. The nodes find each other in the database.
apiVersion: v1
kind: Service
metadata:
  name: foundry-nodes
  labels:
    app.kubernetes.io/name: foundry
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: foundry
  ports:
    - {name: http, port: 7741, targetPort: http}
