name: aks
description: A Kubernetes cluster with a managed identity and role assignments
runtime: python
