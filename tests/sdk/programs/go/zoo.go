package main

import (
	azurenative "github.com/pulumi/pulumi-azure-native-sdk"
	imports "github.com/pulumi/pulumi-azure-native-sdk/import_"
	azureconfig "github.com/pulumi/pulumi-azure-native-sdk/v3/config"
	v20240101 "github.com/pulumi/pulumi-azure-native-sdk/zoo/v20240101"
	"github.com/pulumi/pulumi-azure-native-sdk/zoo/v3"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	group := pulumi.String("rg")
	pen, err := zoo.NewPen(ctx, "pen", &zoo.PenArgs{
		ResourceGroupName: group,
		PenName:           pulumi.String("pen"),
		Floor:             zoo.FloorSand,
		Size:              zoo.PenSize_Standard_LRS,
		Class:             pulumi.String("a"),
		IPAddress:         pulumi.StringPtr("b"),
		ResourceName:      pulumi.String("c"),
		GateCode:          pulumi.String("hunter2"),
		Keeper: &zoo.KeeperTypeArgs{
			FullName: pulumi.String("Kim"),
			Values:   pulumi.IntArray{pulumi.Int(1)},
			Shift:    zoo.ShiftArgs{StartHour: pulumi.Float64(8)}.ToShiftPtrOutput().Elem(),
		},
		Animals: pulumi.Array{&zoo.CatArgs{}, zoo.OwlArgs{WingSpan: pulumi.Float64(1.5)}.ToOwlOutput()},
		Rota:    zoo.ShiftArrayMap{"on_call": zoo.ShiftArray{zoo.ShiftArgs{StartHour: pulumi.Float64(20)}}},
	})
	if err != nil {
		return err
	}

	extra := pulumi.Map{"keeper": pulumi.StringMap{"nickName": pulumi.String("K")}, "notes": azurenative.Null}
	if _, err = zoo.NewPen(ctx, "future", &zoo.PenArgs{
		ResourceGroupName: group,
		PenName:           pulumi.String("future"),
		Floor:             zoo.FloorStraw.ToFloorOutput(),
		Keeper:            zoo.KeeperTypePtr(&zoo.KeeperTypeArgs{FullName: pen.Name, Shift: zoo.ShiftArgs{}}),
	}, pulumi.Transforms([]pulumi.ResourceTransform{azurenative.WithAPIVersion("2099-01-01", extra)})); err != nil {
		return err
	}

	provider, err := azurenative.NewProvider(ctx, "explicit", &azurenative.ProviderArgs{UseMsi: pulumi.Bool(false)})
	if err != nil {
		return err
	}
	crate := &imports.OutputArgs{CrateName: pulumi.String("crate"), ResourceGroupName: group}
	if _, err = imports.NewOutput(ctx, "crate", crate, pulumi.Provider(provider)); err != nil {
		return err
	}

	kim := pulumi.String("kim")
	if config.GetBool(ctx, "moved") {
		_, err = v20240101.NewKeeper(ctx, "keeper", &v20240101.KeeperArgs{ResourceGroupName: group, KeeperName: kim})
	} else {
		_, err = zoo.NewKeeper(ctx, "keeper", &zoo.KeeperArgs{ResourceGroupName: group, KeeperName: kim})
	}
	if err != nil {
		return err
	}

	if err = ctx.RegisterInvokeTransform(azurenative.InvokeWithAPIVersion("2098-01-01")); err != nil {
		return err
	}
	read, err := zoo.GetPen(ctx, "read", pen.ID(), nil)
	if err != nil {
		return err
	}
	found := zoo.LookupPenOutput(ctx, zoo.LookupPenOutputArgs{PenName: pen.Name, ResourceGroupName: group})
	ctx.Export("startHour", pen.ToPenOutput().Keeper().Shift().StartHour())
	ctx.Export("onCall", pen.Rota.MapIndex(pulumi.String("on_call")).Index(pulumi.Int(0)).StartHour())
	ctx.Export("found", found.IPAddress())
	ctx.Export("plain", pen.Name.ApplyT(func(name string) (*string, error) {
		result, err := zoo.LookupPen(ctx, &zoo.LookupPenArgs{PenName: name, ResourceGroupName: "rg"})
		if err != nil {
			return nil, err
		}
		return result.Class, nil
	}))
	ctx.Export("read", read.Size)
	ctx.Export("location", pulumi.String(azureconfig.GetLocation(ctx)))
	return nil
}
