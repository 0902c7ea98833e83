using TypeAttributes = System.Reflection.TypeAttributes;
using System.Reflection.Metadata.Ecma335;

namespace Engine.Runtime;

/// <summary>One <see cref="TargetType"/> for each type of the program, and the search for a type by its name.</summary>
internal sealed class TypeCatalog(ModuleCatalog modules)
{
    private readonly Dictionary<nint, TargetType> byPointer = [];
    private readonly Dictionary<string, int> coreHandles = [];

    public TargetType Of(CorType type) =>
        byPointer.TryGetValue(type.Pointer, out TargetType? known)
            ? known
            : byPointer[type.Pointer] = new TargetType(type, this, modules);

    public TargetType Of(Module module, TypeDefinitionHandle handle, IEnumerable<TargetType> arguments)
    {
        bool isStruct = module.Metadata.FullName(
            module.Metadata.GetTypeDefinition(handle).BaseType) is "System.ValueType" or "System.Enum";
        CorClass open = module.Cor.Class(MetadataTokens.GetToken(handle));
        return Of(
            open.Instantiate(
                isStruct ? ElementType.ValueType : ElementType.Class, arguments.Select(argument => argument.Cor)));
    }

    /// <summary>A type of the System namespace, such as Int32 or IO.Stream.</summary>
    public TargetType Core(string name) => Of(modules.CoreLibrary, CoreHandle(name), []);

    /// <summary>Null for a null, and for what exists in the engine only.</summary>
    public TargetType? Of(Value value) => value.Read() switch
    {
        Remote remote => remote.Type,
        Constant { Data: { } data } constant => constant.EnumType ?? Core(data.GetType().Name),
        _ => null,
    };

    /// <summary>A first stop needs a few of these, and should not wait for an index of all types.</summary>
    public TypeDefinitionHandle CoreHandle(string name)
    {
        if (coreHandles.TryGetValue(name, out int row)) return MetadataTokens.TypeDefinitionHandle(row);
        MetadataReader metadata = modules.CoreLibrary.Metadata;
        string simple = name[(name.LastIndexOf('.') + 1)..];
        foreach (TypeDefinitionHandle handle in metadata.TypeDefinitions)
        {
            if (!metadata.StringComparer.Equals(metadata.GetTypeDefinition(handle).Name, simple)) continue;
            if (metadata.FullName(handle) != $"System.{name}") continue;
            coreHandles[name] = MetadataTokens.GetRowNumber(handle);
            return handle;
        }
        throw new DebuggerException($"this runtime has no System.{name}");
    }

    public TargetType? Find(TypeName name)
    {
        TargetType?[] arguments = [.. name.Arguments.Select(Find)];
        return arguments.Contains(null)
            ? null
            : Find(name.FullName, [.. arguments.OfType<TargetType>()], near: name.FullName);
    }

    /// <summary>
    /// The loaded type whose full name ends so. The user's come first, and of those the one nearest to a given name.
    /// </summary>
    public TargetType? Find(string name, TargetType[] arguments, string near)
    {
        var candidates =
            from module in modules.All
            from handle in module.TypesNamed(name[(name.LastIndexOf('.') + 1)..])
            let fullName = module.Metadata.FullName(handle)
            let definition = module.Metadata.GetTypeDefinition(handle)
            where definition.GetGenericParameters().Count == arguments.Length
            where fullName == name || fullName.EndsWith($".{name}", StringComparison.Ordinal)
            where module.IsUserCode || (definition.Attributes & TypeAttributes.VisibilityMask) switch
            {
                TypeAttributes.Public => true,
                TypeAttributes.NestedPublic => name.Contains('.'),
                _ => false,
            }
            orderby module.IsUserCode descending, fullName.AsSpan().CommonPrefixLength(near) descending, fullName.Length
            select Of(module, handle, arguments);
        return candidates.FirstOrDefault();
    }
}
