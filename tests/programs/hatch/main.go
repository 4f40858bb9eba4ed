// The escape hatch, in the phases that test_escape_hatch.py steps through.
package main

import (
	"context"
	"errors"

	azurenative "github.com/pulumi/pulumi-azure-native-sdk"
	"github.com/pulumi/pulumi-azure-native-sdk/apimanagement"
	"github.com/pulumi/pulumi-azure-native-sdk/app"
	oldapp "github.com/pulumi/pulumi-azure-native-sdk/app/v20221001"
	"github.com/pulumi/pulumi-azure-native-sdk/datafactory"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

const group = pulumi.String("rg")

func main() {
	pulumi.Run(program)
}

func program(ctx *pulumi.Context) error {
	phase := config.Require(ctx, "phase")
	if phase == "stack-wide" {
		return stackWide(ctx)
	}
	err := errors.Join(
		dataset(ctx, phase),
		lifted(ctx, phase),
		environment(ctx, "nulled", "2022-11-01-preview", pulumi.Map{"workloadProfiles": azurenative.Null}),
	)
	if phase == "created" || phase == "updated" {
		novelty := pulumi.Map{"novelty": pulumi.Map{"mode": pulumi.String(phase)}}
		err = errors.Join(err, environment(ctx, "future", "2099-01-01", novelty))
	}
	return err
}

func transform(one pulumi.ResourceTransform) pulumi.ResourceOption {
	return pulumi.Transforms([]pulumi.ResourceTransform{one})
}

func addTypeProperties(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
	args.Props["apiVersion"] = pulumi.String("2018-06-01")
	args.Props["typeProperties"] = pulumi.Map{
		"schema": pulumi.ToStringMap(map[string]string{"value": "@dataset().SchemaName", "type": "Expression"}),
		"table":  pulumi.ToStringMap(map[string]string{"value": "@dataset().TableName", "type": "Expression"}),
	}
	args.Opts.IgnoreChanges = append(args.Opts.IgnoreChanges, "tags")
	return &pulumi.ResourceTransformResult{Props: args.Props, Opts: args.Opts}
}

func dataset(ctx *pulumi.Context, phase string) error {
	_, err := datafactory.NewDataset(ctx, "dataset", &datafactory.DatasetArgs{
		ResourceGroupName: group,
		FactoryName:       pulumi.String("factory"),
		Properties: &datafactory.AzureSqlTableDatasetArgs{
			Type:        pulumi.String("AzureSqlTable"),
			Description: pulumi.String(phase),
			LinkedServiceName: &datafactory.LinkedServiceReferenceArgs{
				Type:          pulumi.String("LinkedServiceReference"),
				ReferenceName: pulumi.String("sql"),
			},
		},
	}, pulumi.IgnoreChanges([]string{"properties.description"}), transform(addTypeProperties))
	return err
}

func lifted(ctx *pulumi.Context, phase string) error {
	version := "2024-03-01"
	if phase == "refused" {
		version = "1999-01-01"
	}
	profile := pulumi.Map{"name": pulumi.String("Consumption"), "workloadProfileType": pulumi.String("Consumption")}
	_, err := oldapp.NewManagedEnvironment(ctx, "lifted",
		&oldapp.ManagedEnvironmentArgs{ResourceGroupName: group, EnvironmentName: pulumi.String("lifted")},
		transform(azurenative.WithAPIVersion(version, pulumi.Map{
			"workloadProfiles":   pulumi.Array{profile},
			"peerAuthentication": pulumi.Map{"mtls": pulumi.Map{"enabled": pulumi.Bool(true)}},
		})))
	return err
}

func environment(ctx *pulumi.Context, name, version string, properties pulumi.Map) error {
	_, err := app.NewManagedEnvironment(ctx, name,
		&app.ManagedEnvironmentArgs{ResourceGroupName: group, EnvironmentName: pulumi.String(name)},
		transform(azurenative.WithAPIVersion(version, properties)))
	return err
}

func pinEverything(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
	args.Props["apiVersion"] = pulumi.String("2022-08-01")
	return &pulumi.ResourceTransformResult{Props: args.Props, Opts: args.Opts}
}

func stackWide(ctx *pulumi.Context) error {
	err := errors.Join(
		ctx.RegisterResourceTransform(pinEverything),
		ctx.RegisterInvokeTransform(azurenative.InvokeWithAPIVersion("2023-05-01")),
	)
	if err != nil {
		return err
	}
	provider, err := azurenative.NewProvider(ctx, "explicit", &azurenative.ProviderArgs{
		Location: pulumi.String("northeurope"),
	})
	if err != nil {
		return err
	}
	service, err := apimanagement.NewApiManagementService(ctx, "gateway", &apimanagement.ApiManagementServiceArgs{
		ResourceGroupName: group,
		ServiceName:       pulumi.String("gateway"),
		PublisherEmail:    pulumi.String("api@example.com"),
		PublisherName:     pulumi.String("Example"),
		Sku: &apimanagement.ApiManagementServiceSkuPropertiesArgs{
			Name:     pulumi.String("Consumption"),
			Capacity: pulumi.Int(0),
		},
	}, pulumi.Provider(provider))
	if err != nil {
		return err
	}
	_, err = apimanagement.NewApi(ctx, "orders", &apimanagement.ApiArgs{
		ResourceGroupName: group,
		ServiceName:       service.Name,
		Path:              pulumi.String("orders"),
	}, pulumi.Provider(provider))
	ctx.Export("found", app.LookupManagedEnvironmentOutput(ctx, app.LookupManagedEnvironmentOutputArgs{
		ResourceGroupName: group,
		EnvironmentName:   pulumi.String("other"),
	}).Name())
	return err
}
