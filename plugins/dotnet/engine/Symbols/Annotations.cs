namespace Engine.Symbols;

/// <summary>Restores what a signature leaves out of a declared type: `dynamic`, and the names in tuples.</summary>
internal static class Annotations
{
    private static readonly Guid TupleNamesKind = new("ED9FDF71-8879-4747-8ED3-FE5EDE3CE710");
    private static readonly Guid DynamicKind = new("83C563C4-B4F3-47D5-B824-BA5441477EA8");

    /// <summary>For a field, a parameter or a result.</summary>
    public static TypeName As(this TypeName type, MetadataReader metadata, CustomAttributeHandleCollection attributes)
    {
        if (metadata.FindAttribute(attributes, "TupleElementNamesAttribute") is not { } blob)
        {
            return metadata.HasAttribute(attributes, "DynamicAttribute") ? AsDynamic(type) : type;
        }
        return type.WithElementNames(
            [.. Enumerable.Range(0, blob.ReadInt32()).Select(_ => blob.ReadSerializedString())]);
    }

    public static TypeName As(this TypeName type, Module module, LocalVariableHandle local)
    {
        if (module.DebugInformation(local, TupleNamesKind) is not { } blob)
        {
            return module.DebugInformation(local, DynamicKind) is null ? type : AsDynamic(type);
        }
        return type.WithElementNames(
            [.. blob.ReadUTF8(blob.Length - 1).Split('\0').Select(name => name == "" ? null : name)]);
    }

    /// <summary>The names are those of all tuples in the type, outer ones first.</summary>
    public static TypeName WithElementNames(this TypeName type, string?[] names)
    {
        int used = 0;
        TypeName named = Name(type);
        return used == names.Length ? named : type;

        TypeName Name(TypeName part) => part.Alias is not null ? part : part with
        {
            ElementNames = [.. part.Elements.Select(_ => names.ElementAtOrDefault(used++))],
            Arguments = [.. part.Arguments.Select(Name)],
        };
    }

    private static TypeName AsDynamic(TypeName type) =>
        type is { FullName: "System.Object", Alias: null } ? type with { Alias = "dynamic" } : type;
}
