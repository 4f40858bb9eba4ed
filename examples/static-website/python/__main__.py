"""A static website in a storage account."""

import mimetypes
from pathlib import Path

import pulumi
from pulumi_azure_native import resources, storage

SITE = Path("site")

group = resources.ResourceGroup("website", location="westeurope")

account = storage.StorageAccount(
    "pages",
    resource_group_name=group.name,
    kind=storage.Kind.STORAGE_V2,
    sku=storage.SkuArgs(name=storage.SkuName.STANDARD_LRS),
    minimum_tls_version=storage.MinimumTlsVersion.TLS1_2,
    enable_https_traffic_only=True,
)

website = storage.StorageAccountStaticWebsite(
    "site",
    resource_group_name=group.name,
    account_name=account.name,
    index_document="index.html",
    error404_document="404.html",
)

for file in sorted(path for path in SITE.rglob("*") if path.is_file()):
    name = file.relative_to(SITE).as_posix()
    storage.Blob(
        name,
        blob_name=name,
        resource_group_name=group.name,
        account_name=account.name,
        container_name=website.container_name,
        source=pulumi.FileAsset(file),
        content_type=mimetypes.guess_type(file)[0],
    )

pulumi.export("url", account.primary_endpoints.web)
