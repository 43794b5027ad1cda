# A cluster whose sandboxes are elsewhere: at E2B, at Daytona or on a remote Docker daemon.
# It meets the restricted Pod Security Standard. docs/reference/installing.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - statefulset.yaml
  - services.yaml
  - disruption-budget.yaml
