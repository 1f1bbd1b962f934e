# Needs the secret "rasterd", with the keys "token" and "redis-password"; see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rasterd.yaml
  - redis.yaml
images:
  - name: rasterd
    newName: registry.example.com/rasterd
    newTag: 0.1.0
