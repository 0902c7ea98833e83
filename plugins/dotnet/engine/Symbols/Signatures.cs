using System.Collections.Immutable;

namespace Engine.Symbols;

/// <summary>
/// A type by its name, such as System.Collections.Generic.List`1. An array is "[]", with its element as the argument.
/// </summary>
internal sealed record TypeName(string FullName, params TypeName[] Arguments)
{
    /// <summary>Pointers, references and a method's own type parameters, which an expression cannot supply.</summary>
    public static readonly TypeName Unsupported = new("?");

    /// <summary>What the source calls it, if that is a type parameter or `dynamic`.</summary>
    public string? Alias { get; init; }

    /// <summary>Those of a tuple's elements, as far as the source names them.</summary>
    public string?[] ElementNames { get; init; } = [];

    /// <summary>None unless it is a tuple, whose eighth argument holds the rest.</summary>
    public TypeName[] Elements => !FullName.StartsWith("System.ValueTuple`", StringComparison.Ordinal) ? []
        : Arguments.Length < 8 ? Arguments
        : [.. Arguments[..7], .. Arguments[7].Elements];

    /// <summary>The arguments as another name has them, if they are the same types.</summary>
    public TypeName[] ArgumentsAs(TypeName? declared) =>
        declared is not null && string.Join<TypeName>(',', declared.Arguments) == string.Join<TypeName>(',', Arguments)
            ? declared.Arguments
            : Arguments;

    public override string ToString() =>
        Arguments.Length == 0 ? FullName : $"{FullName}<{string.Join<TypeName>(',', Arguments)}>";
}

/// <summary>Decodes signatures into names, given the type arguments of the declaring type.</summary>
internal sealed class Signatures(int? classArity) : ISignatureTypeProvider<TypeName, TypeName[]>
{
    public static readonly Signatures Decoder = new(null);

    /// <summary>
    /// It knows pointers, looks through a reference, and takes a method's type arguments after its class's.
    /// </summary>
    public static Signatures ForVariables(int classArity) => new(classArity);

    public static TypeName Decode(MetadataReader metadata, EntityHandle type, TypeName[] arguments) =>
        Decoder.Read(metadata, type, arguments);

    public TypeName Read(MetadataReader metadata, EntityHandle type, TypeName[] arguments) =>
        type.Kind == HandleKind.TypeSpecification
        ? metadata.GetTypeSpecification((TypeSpecificationHandle)type).DecodeSignature(this, arguments)
        : new TypeName(metadata.FullName(type));

    public TypeName GetPrimitiveType(PrimitiveTypeCode code) => new($"System.{code}");

    public TypeName GetTypeFromDefinition(MetadataReader reader, TypeDefinitionHandle handle, byte kind) =>
        Decode(reader, handle, []);

    public TypeName GetTypeFromReference(MetadataReader reader, TypeReferenceHandle handle, byte kind) =>
        Decode(reader, handle, []);

    public TypeName GetTypeFromSpecification(
        MetadataReader reader, TypeName[] context, TypeSpecificationHandle handle, byte kind) =>
        Read(reader, handle, context);

    public TypeName GetGenericInstantiation(TypeName generic, ImmutableArray<TypeName> arguments) =>
        new(generic.FullName, [.. arguments]);

    public TypeName GetGenericTypeParameter(TypeName[] context, int index) =>
        context.ElementAtOrDefault(index) ?? TypeName.Unsupported;

    public TypeName GetSZArrayType(TypeName element) => new("[]", element);

    public TypeName GetArrayType(TypeName element, ArrayShape shape) =>
        new($"[{new string(',', shape.Rank - 1)}]", element);

    public TypeName GetModifiedType(TypeName modifier, TypeName type, bool isRequired) => type;

    public TypeName GetPinnedType(TypeName type) => type;

    public TypeName GetGenericMethodParameter(TypeName[] context, int index) =>
        classArity is int before ? GetGenericTypeParameter(context, before + index) : TypeName.Unsupported;

    public TypeName GetByReferenceType(TypeName type) => classArity is null ? TypeName.Unsupported : type;

    public TypeName GetPointerType(TypeName type) => classArity is null ? TypeName.Unsupported : new("*", type);

    public TypeName GetFunctionPointerType(MethodSignature<TypeName> signature) => TypeName.Unsupported;
}
