"""An environment in one of two subnets, the first of which has a configurable size."""

import pulumi
from pulumi_azure_native import app, network

config = pulumi.Config()
net = network.VirtualNetwork(
    "net", resource_group_name="rg", address_space={"address_prefixes": ["10.0.0.0/16"]}
)
subnets = {
    name: network.Subnet(
        name,
        resource_group_name="rg",
        virtual_network_name=net.name,
        address_prefixes=[prefix],
        delegations=[{"name": "apps", "service_name": "Microsoft.App/environments"}],
    )
    for name, prefix in {"first": config.require("prefix"), "second": "10.0.1.0/27"}.items()
}
app.ManagedEnvironment(
    "env",
    resource_group_name="rg",
    environment_name="env",
    vnet_configuration={"infrastructure_subnet_id": subnets[config.require("uses")].id},
    workload_profiles=[{"name": "Consumption", "workload_profile_type": "Consumption"}],
)
