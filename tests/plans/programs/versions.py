"""An auto-named vault and a fixed-name database account, from a configurable namespace."""

import importlib

import pulumi

config = pulumi.Config()


def namespace(service):
    return importlib.import_module(f"pulumi_azure_native.{config.require(service)}")


namespace("keyvault").Vault(
    "vault",
    resource_group_name="rg",
    properties={
        "tenant_id": "aaaaaaaa-1111-2222-3333-bbbbbbbbbbbb",
        "sku": {"family": "A", "name": "standard"},
    },
)
namespace("cosmosdb").DatabaseAccount(
    "database",
    resource_group_name="rg",
    account_name="database",
    database_account_offer_type="Standard",
    locations=[{"location_name": "westeurope"}],
)
