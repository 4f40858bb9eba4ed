"""A Kubernetes cluster whose managed identity may use the subnet of its nodes."""

import base64

import pulumi
from pulumi_azure_native import authorization, containerservice, managedidentity, network, resources

NETWORK_CONTRIBUTOR = "4d97b98b-1d4f-4787-a291-c67834d212e7"

subscription = authorization.get_client_config().subscription_id

group = resources.ResourceGroup("kubernetes", location="westeurope")

vnet = network.VirtualNetwork(
    "network",
    resource_group_name=group.name,
    address_space=network.AddressSpaceArgs(address_prefixes=["10.1.0.0/16"]),
)

subnet = network.Subnet(
    "nodes",
    resource_group_name=group.name,
    virtual_network_name=vnet.name,
    address_prefix="10.1.0.0/22",
)

identity = managedidentity.UserAssignedIdentity("control-plane", resource_group_name=group.name)

assignment = authorization.RoleAssignment(
    "use-subnet",
    scope=subnet.id,
    principal_id=identity.principal_id,
    principal_type=authorization.PrincipalType.SERVICE_PRINCIPAL,
    role_definition_id=f"/subscriptions/{subscription}/providers/Microsoft.Authorization"
    f"/roleDefinitions/{NETWORK_CONTRIBUTOR}",
)

cluster = containerservice.ManagedCluster(
    "cluster",
    resource_group_name=group.name,
    dns_prefix="example",
    enable_rbac=True,
    identity=containerservice.ManagedClusterIdentityArgs(
        type=containerservice.ResourceIdentityType.USER_ASSIGNED,
        user_assigned_identities=[identity.id],
    ),
    network_profile=containerservice.ContainerServiceNetworkProfileArgs(network_plugin="azure"),
    agent_pool_profiles=[
        containerservice.ManagedClusterAgentPoolProfileArgs(
            name="system",
            mode=containerservice.AgentPoolMode.SYSTEM,
            count=2,
            vm_size="Standard_D2s_v5",
            vnet_subnet_id=subnet.id,
        )
    ],
    opts=pulumi.ResourceOptions(depends_on=[assignment]),
)

containerservice.AgentPool(
    "workers",
    resource_group_name=group.name,
    resource_name_=cluster.name,
    mode=containerservice.AgentPoolMode.USER,
    vm_size="Standard_D2s_v5",
    vnet_subnet_id=subnet.id,
    enable_auto_scaling=True,
    min_count=0,
    max_count=3,
)

credentials = containerservice.list_managed_cluster_user_credentials_output(
    resource_group_name=group.name, resource_name=cluster.name
)
kubeconfig = credentials.apply(lambda found: base64.b64decode(found.kubeconfigs[0].value).decode())
pulumi.export("kubeconfig", pulumi.Output.secret(kubeconfig))
