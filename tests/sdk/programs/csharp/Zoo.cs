// Runs against the stand-in, which keeps what a resource was given. It throws at the first difference.
using System.Collections.Immutable;
using Pulumi;
using Pulumi.AzureNative.Zoo;
using Pulumi.AzureNative.Zoo.Inputs;
using AzureNative = Pulumi.AzureNative;

var cat = new CatArgs();
var pen = new Pen("pen", new PenArgs
{
    ResourceGroupName = "rg",
    Floor = Floor.Sand,
    Size = PenSize.Standard_LRS,
    Class = "a",
    IPAddress = "b",
    Pen = "c",
    GateCode = "hunter2",
    Keeper = new AzureNative.Zoo.Inputs.KeeperArgs { FullName = "Kim", Values = { 1 }, Shift = new ShiftArgs { StartHour = 8 } },
    Animals = new Union<CatArgs, OwlArgs>[] { cat, new OwlArgs { WingSpan = 1.5 } },
    Rota = { ["on_call"] = ImmutableArray.Create(new ShiftArgs { StartHour = 20 }) },
});
Expect("azure-native:zoo:Pen", pen.GetResourceType());
Expect("azure-native:zoo/v20230101:Pen azure-native:zoo/v20240101:Pen", Aliases(pen));
Expect("gateCode", string.Join(" ", ((CustomResourceOptions)pen.Options!).AdditionalSecretOutputs));
Expect(true, ((PenArgs)pen.Args!).GateCode!.Output.IsSecret);
Expect(true, Version.TryParse(pen.Options!.Version, out _));
Expect("cat", cat.Kind.Output.Value);
Expect(null, cat.LivesLeft);
Expect("it's \"big\"\\", (string)PenSize.It_s_big_);
Expect("Equals", PenSize.EqualsValue.ToString());

var read = AzureNative.Zoo.V20230101.Pen.Get("read", "/an/id");
Expect("/an/id", read.Options!.Id!.Output.Value);
Expect("azure-native:zoo:Pen azure-native:zoo/v20240101:Pen", Aliases(read));

var crate = new AzureNative.Import.OutputArgs { ResourceGroupName = "rg" };
Expect("Out", crate.Kind.Output.Value);
Expect("pulumi:providers:azure-native", new AzureNative.Provider("explicit", new() { UseMsi = false }).GetResourceType());

var transform = AzureNative.Transforms.WithApiVersion("2099-01-01", new Dictionary<string, object?>
{
    ["keeper"] = new Dictionary<string, object?> { ["nickName"] = "K" },
    ["notes"] = AzureNative.Transforms.Null,
});
var empty = ImmutableDictionary<string, object?>.Empty;
var declared = empty.Add("keeper", empty.Add("fullName", "Kim")).Add("notes", empty.Add("old", 1));
var sent = (await transform(new("pen", "azure-native:zoo:Pen", true, declared, new CustomResourceOptions())))!.Value.Args;
Expect("2099-01-01", sent["$apiVersion"]);
Expect("fullName nickName", string.Join(" ", ((ImmutableDictionary<string, object?>)sent["keeper"]!).Keys.Order()));
Expect(AzureNative.Transforms.Null, sent["notes"]);
Expect(null, await transform(new("pet", "random:index:RandomPet", true, declared, new CustomResourceOptions())));

static string Aliases(Resource resource)
    => string.Join(" ", resource.Options!.Aliases.Select(alias => alias.Output.Value.Type!.Output.Value));

static void Expect(object? expected, object? actual)
{
    if (!Equals(expected, actual))
    {
        throw new InvalidOperationException($"expected {expected}, found {actual}");
    }
}
