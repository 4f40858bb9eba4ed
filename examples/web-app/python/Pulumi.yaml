name: web-app
description: A web app with a SQL database and a key vault
runtime: python
