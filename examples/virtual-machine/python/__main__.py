"""A virtual machine that serves HTTP behind a load balancer."""

import base64

import pulumi
from pulumi_azure_native import compute, network, resources

USER = "azureuser"
START_SCRIPT = b"#!/bin/sh\napt-get update && apt-get install --yes nginx\n"

public_key = pulumi.Config().require("sshPublicKey")

group = resources.ResourceGroup("machines", location="westeurope")

firewall = network.NetworkSecurityGroup(
    "firewall",
    resource_group_name=group.name,
    security_rules=[
        network.SecurityRuleArgs(
            name="http",
            priority=100,
            direction=network.SecurityRuleDirection.INBOUND,
            access=network.SecurityRuleAccess.ALLOW,
            protocol=network.SecurityRuleProtocol.TCP,
            source_address_prefix="Internet",
            source_port_range="*",
            destination_address_prefix="*",
            destination_port_range="80",
        )
    ],
)

vnet = network.VirtualNetwork(
    "network",
    resource_group_name=group.name,
    address_space=network.AddressSpaceArgs(address_prefixes=["10.2.0.0/16"]),
)

subnet = network.Subnet(
    "servers",
    resource_group_name=group.name,
    virtual_network_name=vnet.name,
    address_prefix="10.2.0.0/24",
    network_security_group=network.NetworkSecurityGroupArgs(id=firewall.id),
)

address = network.PublicIPAddress(
    "address",
    resource_group_name=group.name,
    sku=network.PublicIPAddressSkuArgs(name=network.PublicIPAddressSkuName.STANDARD),
    public_ip_allocation_method=network.IPAllocationMethod.STATIC,
)

# `$self` stands for the balancer's own id, which is not known before it exists.
balancer = network.LoadBalancer(
    "balancer",
    resource_group_name=group.name,
    sku=network.LoadBalancerSkuArgs(name=network.LoadBalancerSkuName.STANDARD),
    frontend_ip_configurations=[
        network.FrontendIPConfigurationArgs(
            name="public", public_ip_address=network.PublicIPAddressArgs(id=address.id)
        )
    ],
    backend_address_pools=[network.BackendAddressPoolArgs(name="servers")],
    probes=[network.ProbeArgs(name="http", protocol="Http", port=80, request_path="/")],
    load_balancing_rules=[
        network.LoadBalancingRuleArgs(
            name="http",
            protocol=network.TransportProtocol.TCP,
            frontend_port=80,
            backend_port=80,
            frontend_ip_configuration=network.SubResourceArgs(
                id="$self/frontendIPConfigurations/public"
            ),
            backend_address_pool=network.SubResourceArgs(id="$self/backendAddressPools/servers"),
            probe=network.SubResourceArgs(id="$self/probes/http"),
        )
    ],
)

pool = pulumi.Output.concat(balancer.id, "/backendAddressPools/servers")
interface = network.NetworkInterface(
    "interface",
    resource_group_name=group.name,
    ip_configurations=[
        network.NetworkInterfaceIPConfigurationArgs(
            name="primary",
            subnet=network.SubnetArgs(id=subnet.id),
            private_ip_allocation_method=network.IPAllocationMethod.DYNAMIC,
            load_balancer_backend_address_pools=[network.BackendAddressPoolArgs(id=pool)],
        )
    ],
)

key = compute.SshPublicKeyArgs(path=f"/home/{USER}/.ssh/authorized_keys", key_data=public_key)
compute.VirtualMachine(
    "server",
    resource_group_name=group.name,
    hardware_profile=compute.HardwareProfileArgs(vm_size="Standard_B1s"),
    network_profile=compute.NetworkProfileArgs(
        network_interfaces=[compute.NetworkInterfaceReferenceArgs(id=interface.id)]
    ),
    os_profile=compute.OSProfileArgs(
        computer_name="server",
        admin_username=USER,
        custom_data=base64.b64encode(START_SCRIPT).decode(),
        linux_configuration=compute.LinuxConfigurationArgs(
            disable_password_authentication=True,
            ssh=compute.SshConfigurationArgs(public_keys=[key]),
        ),
    ),
    storage_profile=compute.StorageProfileArgs(
        image_reference=compute.ImageReferenceArgs(
            publisher="Canonical", offer="ubuntu-24_04-lts", sku="server", version="latest"
        ),
        os_disk=compute.OSDiskArgs(
            create_option=compute.DiskCreateOptionTypes.FROM_IMAGE,
            delete_option=compute.DiskDeleteOptionTypes.DELETE,
        ),
    ),
)

pulumi.export("address", address.ip_address)
