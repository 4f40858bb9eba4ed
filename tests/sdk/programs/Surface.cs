// Prints the public surface of the assembly at the given path, and the wire names that Pulumi reads from it.
using System.Reflection;

const BindingFlags Declared = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly;
var nullability = new NullabilityInfoContext();

foreach (var type in Assembly.LoadFile(args[0]).GetExportedTypes())
{
    Console.WriteLine($"{type} : {type.BaseType} {Attributes(type)}");
    foreach (var member in type.GetMembers(Declared))
    {
        var signature = member switch
        {
            MethodBase { IsPublic: true } method => $"{method} {string.Join(", ", method.GetParameters().Select(Parameter))}",
            MethodBase method when Attributes(method) != "" => $"reads {string.Join(", ", method.GetParameters().Select(p => p.Name))}",
            FieldInfo { IsPublic: true } field => $"{field} {nullability.Create(field).ReadState}",
            PropertyInfo property => $"{property} {nullability.Create(property).ReadState}",
            _ => null,
        };
        if (signature != null)
        {
            Console.WriteLine($"{type}: {signature}");
        }
        if (Attributes(member) != "")
        {
            Console.WriteLine($"{type}: {Attributes(member)}");
        }
    }
}

static string Parameter(ParameterInfo parameter) => parameter.Name + (parameter.IsOptional ? "?" : "");

static string Attributes(MemberInfo member)
    => string.Join(" ", member.CustomAttributes.Where(attribute => attribute.AttributeType.Namespace!.StartsWith("Pulumi")));
