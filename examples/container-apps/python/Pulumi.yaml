name: container-apps
description: Container Apps with workload profiles, in two API versions
runtime: python
