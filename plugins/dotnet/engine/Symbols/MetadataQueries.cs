namespace Engine.Symbols;

internal static class MetadataQueries
{
    /// <summary>The arguments of the attribute with that simple name, or null if there is none.</summary>
    public static BlobReader? FindAttribute(
        this MetadataReader metadata, CustomAttributeHandleCollection attributes, string name)
    {
        foreach (CustomAttributeHandle handle in attributes)
        {
            if (!metadata.AttributeName(handle).EndsWith($".{name}", StringComparison.Ordinal)) continue;
            BlobReader arguments = metadata.GetBlobReader(metadata.GetCustomAttribute(handle).Value);
            arguments.ReadUInt16();
            return arguments;
        }
        return null;
    }

    public static string AttributeName(this MetadataReader metadata, CustomAttributeHandle handle)
    {
        EntityHandle constructor = metadata.GetCustomAttribute(handle).Constructor;
        return metadata.FullName(constructor.Kind == HandleKind.MethodDefinition
            ? metadata.GetMethodDefinition((MethodDefinitionHandle)constructor).GetDeclaringType()
            : metadata.GetMemberReference((MemberReferenceHandle)constructor).Parent);
    }

    public static bool HasAttribute(
        this MetadataReader metadata, CustomAttributeHandleCollection attributes, string name) =>
        metadata.FindAttribute(attributes, name) is not null;

    /// <summary>
    /// With its namespace and outer types, all joined by dots. Empty for a handle that names no type.
    /// </summary>
    public static string FullName(this MetadataReader metadata, EntityHandle type)
    {
        if (type.IsNil) return "";
        switch (type.Kind)
        {
            case HandleKind.TypeDefinition:
                TypeDefinition defined = metadata.GetTypeDefinition((TypeDefinitionHandle)type);
                return Join(defined.GetDeclaringType(), defined.Namespace, defined.Name);
            case HandleKind.TypeReference:
                TypeReference referred = metadata.GetTypeReference((TypeReferenceHandle)type);
                return Join(referred.ResolutionScope, referred.Namespace, referred.Name);
            default:
                return "";
        }

        string Join(EntityHandle outer, StringHandle space, StringHandle name) =>
            (metadata.FullName(outer) + metadata.GetString(space)) is { Length: > 0 } prefix
                ? $"{prefix}.{metadata.GetString(name)}"
                : metadata.GetString(name);
    }

    public static object? ReadConstant(this MetadataReader metadata, ConstantHandle handle)
    {
        var constant = metadata.GetConstant(handle);
        return metadata.GetBlobReader(constant.Value).ReadConstant(constant.TypeCode);
    }
}
