// The code that Pulumi generates opens this namespace, though it uses nothing in it.
namespace Pulumi.Serialization;

internal static class Constants { }
