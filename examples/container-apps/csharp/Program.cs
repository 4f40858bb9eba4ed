// Container Apps with workload profiles, in two API versions.
using Pulumi;
using App = Pulumi.AzureNative.App.V20240301;
using AzureNative = Pulumi.AzureNative;

return await Deployment.RunAsync(() =>
{
    // The other resources take their location from the group.
    var group = new AzureNative.Resources.ResourceGroup("apps", new() { Location = "westeurope" });

    var vnet = new AzureNative.Network.VirtualNetwork("network", new()
    {
        ResourceGroupName = group.Name,
        AddressSpace = new AzureNative.Network.Inputs.AddressSpaceArgs { AddressPrefixes = { "10.0.0.0/16" } },
    });

    // Workload profiles need a delegated subnet of /27 or more.
    var subnet = new AzureNative.Network.Subnet("infrastructure", new()
    {
        ResourceGroupName = group.Name,
        VirtualNetworkName = vnet.Name,
        AddressPrefix = "10.0.0.0/27",
        Delegations =
        {
            new AzureNative.Network.Inputs.DelegationArgs { Name = "apps", ServiceName = "Microsoft.App/environments" },
        },
    });

    var logs = new AzureNative.OperationalInsights.Workspace("logs", new()
    {
        ResourceGroupName = group.Name,
        Sku = new AzureNative.OperationalInsights.Inputs.WorkspaceSkuArgs { Name = "PerGB2018" },
        RetentionInDays = 30,
    });
    var keys = AzureNative.OperationalInsights.GetSharedKeys.Invoke(new()
    {
        ResourceGroupName = group.Name,
        WorkspaceName = logs.Name,
    });

    // The namespace chooses the API version: 2024-03-01.
    var environment = new App.ManagedEnvironment("environment", new()
    {
        ResourceGroupName = group.Name,
        VnetConfiguration = new App.Inputs.VnetConfigurationArgs { InfrastructureSubnetId = subnet.Id },
        AppLogsConfiguration = new App.Inputs.AppLogsConfigurationArgs
        {
            Destination = "log-analytics",
            LogAnalyticsConfiguration = new App.Inputs.LogAnalyticsConfigurationArgs
            {
                CustomerId = logs.CustomerId,
                SharedKey = keys.Apply(result => result.PrimarySharedKey!),
            },
        },
        WorkloadProfiles =
        {
            new App.Inputs.WorkloadProfileArgs { Name = "Consumption", WorkloadProfileType = "Consumption" },
            new App.Inputs.WorkloadProfileArgs { Name = "dedicated", WorkloadProfileType = "D4", MinimumCount = 1, MaximumCount = 3 },
        },
    });

    var web = new App.ContainerApp("web", new()
    {
        ResourceGroupName = group.Name,
        EnvironmentId = environment.Id,
        WorkloadProfileName = "dedicated",
        Configuration = new App.Inputs.ConfigurationArgs
        {
            Ingress = new App.Inputs.IngressArgs { External = true, TargetPort = 80 },
        },
        Template = new App.Inputs.TemplateArgs
        {
            Containers = { new App.Inputs.ContainerArgs { Name = "web", Image = "mcr.microsoft.com/k8se/quickstart:latest" } },
        },
    });

    // A transform chooses any other version, whether or not the SDK has it.
    var pinned = new AzureNative.App.ManagedEnvironment(
        "pinned",
        new() { ResourceGroupName = group.Name },
        new() { ResourceTransforms = { AzureNative.Transforms.WithApiVersion("2023-05-01") } });

    return new Dictionary<string, object?>
    {
        ["app"] = web.Name,
        ["environmentVersion"] = environment.AzureApiVersion,
        ["pinnedVersion"] = pinned.AzureApiVersion,
    };
});
