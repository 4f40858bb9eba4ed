name: virtual-machine
description: A virtual machine behind a load balancer
runtime: python
