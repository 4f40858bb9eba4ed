// Builds every member of the SDK.
const assert = require("node:assert");

function load(module) {
    let count = 0;
    for (const [name, member] of Object.entries(module)) {
        assert.notStrictEqual(member, undefined, name);
        count += member.__esModule && name !== "config" ? load(member) : 1;
    }
    return count;
}

assert(load(require("@pulumi/azure-native")) > 50);
