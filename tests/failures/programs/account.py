"""A storage account, with a secret in each place where a program can put or get one."""

import pulumi
import pulumi_azure_native as azure
from pulumi_azure_native import storage

config = pulumi.Config()
provider = azure.Provider("own", client_secret="hush-client") if config.get("explicit") else None
limit = config.get("timeout")
account = storage.StorageAccount(
    "account",
    resource_group_name="rg",
    account_name=config.get("name"),
    kind="StorageV2",
    sku={"name": "Standard_LRS"},
    tags={"owner": pulumi.Output.secret("hush-tag")},
    opts=pulumi.ResourceOptions(
        provider=provider, custom_timeouts=pulumi.CustomTimeouts(create=limit) if limit else None
    ),
)
keys = storage.list_storage_account_keys_output(resource_group_name="rg", account_name=account.name)
pulumi.export("key", keys.keys[0].value)
