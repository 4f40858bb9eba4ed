// A Data Factory dataset with properties added by a transform.
package main

import (
	azurenative "github.com/pulumi/pulumi-azure-native-sdk"
	"github.com/pulumi/pulumi-azure-native-sdk/datafactory"
	"github.com/pulumi/pulumi-azure-native-sdk/resources"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func main() {
	pulumi.Run(program)
}

func program(ctx *pulumi.Context) error {
	group, err := resources.NewResourceGroup(ctx, "data", &resources.ResourceGroupArgs{
		Location: pulumi.String("westeurope"),
	})
	if err != nil {
		return err
	}
	factory, err := datafactory.NewFactory(ctx, "factory", &datafactory.FactoryArgs{
		ResourceGroupName: group.Name,
	})
	if err != nil {
		return err
	}

	database, err := datafactory.NewLinkedService(ctx, "database", &datafactory.LinkedServiceArgs{
		ResourceGroupName: group.Name,
		FactoryName:       factory.Name,
		Properties: &datafactory.AzureSqlDatabaseLinkedServiceArgs{
			Type:             pulumi.String("AzureSqlDatabase"),
			ConnectionString: pulumi.String("Server=tcp:example.database.windows.net;Database=sales"),
		},
	})
	if err != nil {
		return err
	}

	// These go to Azure as written, under its own names, in `properties.typeProperties`.
	tableFromParameters := azurenative.WithAPIVersion("2018-06-01", pulumi.Map{
		"typeProperties": pulumi.Map{
			"schema": expression("@dataset().SchemaName"),
			"table":  expression("@dataset().TableName"),
		},
	})

	dataset, err := datafactory.NewDataset(ctx, "table", &datafactory.DatasetArgs{
		ResourceGroupName: group.Name,
		FactoryName:       factory.Name,
		Properties: &datafactory.AzureSqlTableDatasetArgs{
			Type: pulumi.String("AzureSqlTable"),
			LinkedServiceName: &datafactory.LinkedServiceReferenceArgs{
				Type:          pulumi.String("LinkedServiceReference"),
				ReferenceName: database.Name,
			},
			Parameters: datafactory.ParameterSpecificationMap{
				"SchemaName": &datafactory.ParameterSpecificationArgs{Type: pulumi.String("String")},
				"TableName":  &datafactory.ParameterSpecificationArgs{Type: pulumi.String("String")},
			},
		},
	}, pulumi.Transforms([]pulumi.ResourceTransform{tableFromParameters}))
	if err != nil {
		return err
	}

	ctx.Export("datasetId", dataset.ID())
	return nil
}

func expression(text string) pulumi.Map {
	return pulumi.Map{"value": pulumi.String(text), "type": pulumi.String("Expression")}
}
