"""Container Apps with workload profiles, in two API versions."""

import pulumi
import pulumi_azure_native as azure
from pulumi_azure_native import network, operationalinsights, resources
from pulumi_azure_native.app import v20240301 as app

# The other resources take their location from the group.
group = resources.ResourceGroup("apps", location="westeurope")

vnet = network.VirtualNetwork(
    "network",
    resource_group_name=group.name,
    address_space=network.AddressSpaceArgs(address_prefixes=["10.0.0.0/16"]),
)

# Workload profiles need a delegated subnet of /27 or more.
subnet = network.Subnet(
    "infrastructure",
    resource_group_name=group.name,
    virtual_network_name=vnet.name,
    address_prefix="10.0.0.0/27",
    delegations=[network.DelegationArgs(name="apps", service_name="Microsoft.App/environments")],
)

logs = operationalinsights.Workspace(
    "logs",
    resource_group_name=group.name,
    sku=operationalinsights.WorkspaceSkuArgs(name="PerGB2018"),
    retention_in_days=30,
)
keys = operationalinsights.get_shared_keys_output(
    resource_group_name=group.name, workspace_name=logs.name
)

# The namespace chooses the API version: 2024-03-01.
environment = app.ManagedEnvironment(
    "environment",
    resource_group_name=group.name,
    vnet_configuration=app.VnetConfigurationArgs(infrastructure_subnet_id=subnet.id),
    app_logs_configuration=app.AppLogsConfigurationArgs(
        destination="log-analytics",
        log_analytics_configuration=app.LogAnalyticsConfigurationArgs(
            customer_id=logs.customer_id, shared_key=keys.primary_shared_key
        ),
    ),
    workload_profiles=[
        app.WorkloadProfileArgs(name="Consumption", workload_profile_type="Consumption"),
        app.WorkloadProfileArgs(
            name="dedicated", workload_profile_type="D4", minimum_count=1, maximum_count=3
        ),
    ],
)

web = app.ContainerApp(
    "web",
    resource_group_name=group.name,
    environment_id=environment.id,
    workload_profile_name="dedicated",
    configuration=app.ConfigurationArgs(ingress=app.IngressArgs(external=True, target_port=80)),
    template=app.TemplateArgs(
        containers=[
            app.ContainerArgs(name="web", image="mcr.microsoft.com/k8se/quickstart:latest"),
        ]
    ),
)

# A transform chooses any other version, whether or not the SDK has it.
pinned = azure.app.ManagedEnvironment(
    "pinned",
    resource_group_name=group.name,
    opts=pulumi.ResourceOptions(transforms=[azure.with_api_version("2023-05-01")]),
)

pulumi.export("app", web.name)
pulumi.export("environmentVersion", environment.azure_api_version)
pulumi.export("pinnedVersion", pinned.azure_api_version)
