"""A web app that reads its database's connection string from a key vault."""

import pulumi
from pulumi_azure_native import authorization, keyvault, resources, sql, web

LOGIN = "shopadmin"

password = pulumi.Config().require_secret("sqlPassword")
client = authorization.get_client_config()

group = resources.ResourceGroup("shop", location="westeurope")

server = sql.Server(
    "sql",
    resource_group_name=group.name,
    administrator_login=LOGIN,
    administrator_login_password=password,
    minimal_tls_version="1.2",
    version="12.0",
)

database = sql.Database(
    "orders",
    resource_group_name=group.name,
    server_name=server.name,
    sku=sql.SkuArgs(name="S0"),
)

# This range stands for Azure's own services.
sql.FirewallRule(
    "azure-services",
    resource_group_name=group.name,
    server_name=server.name,
    start_ip_address="0.0.0.0",
    end_ip_address="0.0.0.0",
)

# The vault declares no access policies, so it keeps those that are resources of their own.
vault = keyvault.Vault(
    "vault",
    resource_group_name=group.name,
    properties=keyvault.VaultPropertiesArgs(
        tenant_id=client.tenant_id,
        sku=keyvault.SkuArgs(family="A", name=keyvault.SkuName.STANDARD),
        enable_rbac_authorization=False,
    ),
)

# Whoever deploys needs this to delete the secret again.
deployer = keyvault.AccessPolicy(
    "deployer",
    resource_group_name=group.name,
    vault_name=vault.name,
    policy=keyvault.AccessPolicyEntryArgs(
        tenant_id=client.tenant_id,
        object_id=client.object_id,
        permissions=keyvault.PermissionsArgs(secrets=["get", "delete"]),
    ),
)

connection = keyvault.Secret(
    "connection",
    resource_group_name=group.name,
    vault_name=vault.name,
    properties=keyvault.SecretPropertiesArgs(
        value=pulumi.Output.format(
            "Server=tcp:{};Database={};User ID={};Password={};Encrypt=true",
            server.fully_qualified_domain_name,
            database.name,
            LOGIN,
            password,
        )
    ),
    opts=pulumi.ResourceOptions(depends_on=[deployer]),
)

plan = web.AppServicePlan(
    "plan",
    resource_group_name=group.name,
    kind="linux",
    reserved=True,
    sku=web.SkuDescriptionArgs(name="B1", tier="Basic"),
)

app = web.WebApp(
    "app",
    resource_group_name=group.name,
    server_farm_id=plan.id,
    https_only=True,
    client_affinity_enabled=False,
    identity=web.ManagedServiceIdentityArgs(type=web.ManagedServiceIdentityType.SYSTEM_ASSIGNED),
    site_config=web.SiteConfigArgs(
        linux_fx_version="PYTHON|3.12",
        always_on=True,
        app_settings=[
            web.NameValuePairArgs(
                name="DATABASE",
                value=pulumi.Output.format(
                    "@Microsoft.KeyVault(VaultName={};SecretName={})", vault.name, connection.name
                ),
            )
        ],
    ),
)

keyvault.AccessPolicy(
    "reader",
    resource_group_name=group.name,
    vault_name=vault.name,
    policy=keyvault.AccessPolicyEntryArgs(
        tenant_id=client.tenant_id,
        object_id=app.identity.apply(lambda identity: identity.principal_id if identity else ""),
        permissions=keyvault.PermissionsArgs(secrets=["get"]),
    ),
)

pulumi.export("url", pulumi.Output.concat("https://", app.default_host_name))
