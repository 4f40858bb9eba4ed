// Container Apps with workload profiles, in two API versions.
import * as azure from "@pulumi/azure-native";

// The other resources take their location from the group.
const group = new azure.resources.ResourceGroup("apps", { location: "westeurope" });

const vnet = new azure.network.VirtualNetwork("network", {
    resourceGroupName: group.name,
    addressSpace: { addressPrefixes: ["10.0.0.0/16"] },
});

// Workload profiles need a delegated subnet of /27 or more.
const subnet = new azure.network.Subnet("infrastructure", {
    resourceGroupName: group.name,
    virtualNetworkName: vnet.name,
    addressPrefix: "10.0.0.0/27",
    delegations: [{ name: "apps", serviceName: "Microsoft.App/environments" }],
});

const logs = new azure.operationalinsights.Workspace("logs", {
    resourceGroupName: group.name,
    sku: { name: "PerGB2018" },
    retentionInDays: 30,
});
const keys = azure.operationalinsights.getSharedKeysOutput({
    resourceGroupName: group.name,
    workspaceName: logs.name,
});

const workloadProfiles: azure.app.v20240301.WorkloadProfileArgs[] = [
    { name: "Consumption", workloadProfileType: "Consumption" },
    { name: "dedicated", workloadProfileType: "D4", minimumCount: 1, maximumCount: 3 },
];

// The namespace chooses the API version: 2024-03-01.
const environment = new azure.app.v20240301.ManagedEnvironment("environment", {
    resourceGroupName: group.name,
    vnetConfiguration: { infrastructureSubnetId: subnet.id },
    appLogsConfiguration: {
        destination: "log-analytics",
        logAnalyticsConfiguration: {
            customerId: logs.customerId,
            sharedKey: keys.apply((result) => result.primarySharedKey!),
        },
    },
    workloadProfiles,
});

const web = new azure.app.v20240301.ContainerApp("web", {
    resourceGroupName: group.name,
    environmentId: environment.id,
    workloadProfileName: "dedicated",
    configuration: { ingress: { external: true, targetPort: 80 } },
    template: { containers: [{ name: "web", image: "mcr.microsoft.com/k8se/quickstart:latest" }] },
});

// A transform chooses any other version, whether or not the SDK has it.
const pinned = new azure.app.ManagedEnvironment(
    "pinned",
    { resourceGroupName: group.name },
    { transforms: [azure.withApiVersion("2023-05-01")] },
);

export const app = web.name;
export const environmentVersion = environment.azureApiVersion;
export const pinnedVersion = pinned.azureApiVersion;
