import * as azure from "@pulumi/azure-native";
import * as enums from "@pulumi/azure-native/types/enums/zoo";
import * as inputs from "@pulumi/azure-native/types/input";
import * as v20240101 from "@pulumi/azure-native/zoo/v20240101";
import * as pulumi from "@pulumi/pulumi";

const { zoo } = azure;

const shift: azure.zoo.ShiftArgs = { startHour: 8 };
const keeper: inputs.zoo.KeeperArgs & azure.zoo.KeeperInputArgs = { fullName: "Kim", values: [1], shift };
const pen = new zoo.Pen("pen", {
    resourceGroupName: "rg",
    penName: "pen",
    floor: enums.Floor.Sand,
    size: azure.types.enums.zoo.PenSize.Standard_LRS,
    class: "a",
    iPAddress: "b",
    resourceName: "c",
    gateCode: "hunter2",
    keeper,
    animals: [{ kind: "cat" }, { kind: "owl `tawny`", wingSpan: 1.5 }],
    rota: { on_call: [{ startHour: 20 }] },
});

new zoo.Pen(
    "future",
    { resourceGroupName: "rg", penName: "future", floor: zoo.Floor.Straw, keeper: { fullName: pen.name, shift: {} } },
    { transforms: [azure.withApiVersion("2099-01-01", { keeper: { nickName: "K" }, notes: azure.NULL })] },
);

const provider = new azure.Provider("explicit", { useMsi: false });
new azure._import.Output("crate", { crateName: "crate", resourceGroupName: "rg" }, { provider });

const Keeper = new pulumi.Config().getBoolean("moved") ? v20240101.Keeper : zoo.Keeper;
new Keeper("keeper", { resourceGroupName: "rg", keeperName: "kim" });

pulumi.runtime.registerInvokeTransform(azure.invokeWithApiVersion("2098-01-01"));
export const startHour = pen.keeper.apply((known?: azure.types.output.zoo.KeeperResponse) => known?.shift.startHour);
export const onCall = pen.rota.apply((rota) => rota?.on_call[0].startHour);
export const found = zoo.getPenOutput({ penName: pen.name, resourceGroupName: "rg" }).iPAddress;
export const plain = pen.name.apply(async (penName) => (await zoo.getPen({ penName, resourceGroupName: "rg" })).class);
export const read = zoo.Pen.get("read", pen.id).size;
export const location = azure.config.location;
