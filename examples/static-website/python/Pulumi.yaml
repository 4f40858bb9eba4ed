name: static-website
description: A static website in a storage account
runtime: python
