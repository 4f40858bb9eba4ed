"""A function app that is given its storage account's key, and runs from a package in a blob."""

import pulumi
from pulumi_azure_native import resources, storage, web

group = resources.ResourceGroup("functions", location="westeurope")

account = storage.StorageAccount(
    "runtime",
    resource_group_name=group.name,
    kind=storage.Kind.STORAGE_V2,
    sku=storage.SkuArgs(name=storage.SkuName.STANDARD_LRS),
    allow_blob_public_access=False,
)

container = storage.BlobContainer(
    "packages", resource_group_name=group.name, account_name=account.name
)

package = storage.Blob(
    "app.zip",
    resource_group_name=group.name,
    account_name=account.name,
    container_name=container.name,
    source=pulumi.FileArchive("app"),
)

signature = storage.list_storage_account_service_sas_output(
    resource_group_name=group.name,
    account_name=account.name,
    canonicalized_resource=pulumi.Output.format("/blob/{}/{}", account.name, container.name),
    resource=storage.SignedResource.C,
    permissions=storage.Permissions.R,
    protocols=storage.HttpProtocol.HTTPS,
    shared_access_expiry_time="2035-01-01T00:00:00Z",
)
package_url = pulumi.Output.format("{}?{}", package.url, signature.service_sas_token)

keys = storage.list_storage_account_keys_output(
    resource_group_name=group.name, account_name=account.name
)
connection = pulumi.Output.format(
    "DefaultEndpointsProtocol=https;AccountName={};AccountKey={}",
    account.name,
    keys.apply(lambda found: found.keys[0].value),
)

plan = web.AppServicePlan(
    "consumption",
    resource_group_name=group.name,
    sku=web.SkuDescriptionArgs(name="Y1", tier="Dynamic"),
)

settings: dict[str, pulumi.Input[str]] = {
    "AzureWebJobsStorage": pulumi.Output.secret(connection),
    "FUNCTIONS_EXTENSION_VERSION": "~4",
    "FUNCTIONS_WORKER_RUNTIME": "node",
    "WEBSITE_NODE_DEFAULT_VERSION": "~22",
    "WEBSITE_RUN_FROM_PACKAGE": pulumi.Output.secret(package_url),
}

app = web.WebApp(
    "hello",
    resource_group_name=group.name,
    server_farm_id=plan.id,
    kind="functionapp",
    https_only=True,
    client_affinity_enabled=False,
    site_config=web.SiteConfigArgs(
        app_settings=[web.NameValuePairArgs(name=name, value=settings[name]) for name in settings]
    ),
)

pulumi.export("url", pulumi.Output.format("https://{}/api/hello", app.default_host_name))
