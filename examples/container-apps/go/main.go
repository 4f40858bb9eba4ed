// Container Apps with workload profiles, in two API versions.
package main

import (
	azurenative "github.com/pulumi/pulumi-azure-native-sdk"
	defaultapp "github.com/pulumi/pulumi-azure-native-sdk/app"
	app "github.com/pulumi/pulumi-azure-native-sdk/app/v20240301"
	"github.com/pulumi/pulumi-azure-native-sdk/network"
	"github.com/pulumi/pulumi-azure-native-sdk/operationalinsights"
	"github.com/pulumi/pulumi-azure-native-sdk/resources"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func main() {
	pulumi.Run(program)
}

func program(ctx *pulumi.Context) error {
	// The other resources take their location from the group.
	group, err := resources.NewResourceGroup(ctx, "apps", &resources.ResourceGroupArgs{
		Location: pulumi.String("westeurope"),
	})
	if err != nil {
		return err
	}

	vnet, err := network.NewVirtualNetwork(ctx, "network", &network.VirtualNetworkArgs{
		ResourceGroupName: group.Name,
		AddressSpace: &network.AddressSpaceArgs{
			AddressPrefixes: pulumi.StringArray{pulumi.String("10.0.0.0/16")},
		},
	})
	if err != nil {
		return err
	}

	// Workload profiles need a delegated subnet of /27 or more.
	subnet, err := network.NewSubnet(ctx, "infrastructure", &network.SubnetArgs{
		ResourceGroupName:  group.Name,
		VirtualNetworkName: vnet.Name,
		AddressPrefix:      pulumi.String("10.0.0.0/27"),
		Delegations: network.DelegationArray{&network.DelegationArgs{
			Name:        pulumi.String("apps"),
			ServiceName: pulumi.String("Microsoft.App/environments"),
		}},
	})
	if err != nil {
		return err
	}

	logs, err := operationalinsights.NewWorkspace(ctx, "logs", &operationalinsights.WorkspaceArgs{
		ResourceGroupName: group.Name,
		Sku:               &operationalinsights.WorkspaceSkuArgs{Name: pulumi.String("PerGB2018")},
		RetentionInDays:   pulumi.Int(30),
	})
	if err != nil {
		return err
	}
	keys := operationalinsights.GetSharedKeysOutput(ctx, operationalinsights.GetSharedKeysOutputArgs{
		ResourceGroupName: group.Name,
		WorkspaceName:     logs.Name,
	})

	// The package chooses the API version: 2024-03-01.
	environment, err := app.NewManagedEnvironment(ctx, "environment", &app.ManagedEnvironmentArgs{
		ResourceGroupName: group.Name,
		VnetConfiguration: &app.VnetConfigurationArgs{InfrastructureSubnetId: subnet.ID()},
		AppLogsConfiguration: &app.AppLogsConfigurationArgs{
			Destination: pulumi.String("log-analytics"),
			LogAnalyticsConfiguration: &app.LogAnalyticsConfigurationArgs{
				CustomerId: logs.CustomerId,
				SharedKey:  keys.PrimarySharedKey(),
			},
		},
		WorkloadProfiles: app.WorkloadProfileArray{
			&app.WorkloadProfileArgs{
				Name:                pulumi.String("Consumption"),
				WorkloadProfileType: pulumi.String("Consumption"),
			},
			&app.WorkloadProfileArgs{
				Name:                pulumi.String("dedicated"),
				WorkloadProfileType: pulumi.String("D4"),
				MinimumCount:        pulumi.Int(1),
				MaximumCount:        pulumi.Int(3),
			},
		},
	})
	if err != nil {
		return err
	}

	web, err := app.NewContainerApp(ctx, "web", &app.ContainerAppArgs{
		ResourceGroupName:   group.Name,
		EnvironmentId:       environment.ID(),
		WorkloadProfileName: pulumi.String("dedicated"),
		Configuration: &app.ConfigurationArgs{
			Ingress: &app.IngressArgs{External: pulumi.Bool(true), TargetPort: pulumi.Int(80)},
		},
		Template: &app.TemplateArgs{Containers: app.ContainerArray{&app.ContainerArgs{
			Name:  pulumi.String("web"),
			Image: pulumi.String("mcr.microsoft.com/k8se/quickstart:latest"),
		}}},
	})
	if err != nil {
		return err
	}

	// A transform chooses any other version, whether or not the SDK has it.
	pinned, err := defaultapp.NewManagedEnvironment(ctx, "pinned",
		&defaultapp.ManagedEnvironmentArgs{ResourceGroupName: group.Name},
		pulumi.Transforms([]pulumi.ResourceTransform{azurenative.WithAPIVersion("2023-05-01")}))
	if err != nil {
		return err
	}

	ctx.Export("app", web.Name)
	ctx.Export("environmentVersion", environment.AzureApiVersion)
	ctx.Export("pinnedVersion", pinned.AzureApiVersion)
	return nil
}
