name: function-app
description: A function app that is given its storage account's key
runtime: python
