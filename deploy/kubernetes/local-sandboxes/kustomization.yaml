# A cluster whose sandboxes run in its pods. It needs Kubernetes 1.33 with user
# namespaces, and a namespace that enforces no more than the privileged Pod Security
# Standard, though no pod is privileged or has a capability.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: statefulset.yaml
