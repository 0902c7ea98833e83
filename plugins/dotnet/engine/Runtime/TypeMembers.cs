using System.Reflection.Metadata.Ecma335;
using FieldAttributes = System.Reflection.FieldAttributes;
using MethodAttributes = System.Reflection.MethodAttributes;

namespace Engine.Runtime;

/// <summary>The fields, properties and methods that one type declares.</summary>
internal sealed class TypeMembers(TargetType type)
{
    private List<Field>? fields;
    private List<Property>? properties;

    public List<Field> Fields =>
        fields ??= type.Module is null
            ? []
            : [.. type.Definition.GetFields().Select(handle => new Field(type, handle))];

    /// <summary>Those that can be read, indexers aside.</summary>
    public List<Property> Properties => properties ??= ReadProperties();

    public IEnumerable<Callable> Methods(string name) => type.Module is { } module
        ? from method in type.Definition.GetMethods().Select(module.Method)
          where AnswersTo(method.Name, name)
          orderby method.Name != name
          select new Callable(type, method)
        : [];

    /// <summary>The explicit implementation of an interface's member has the interface in front of its name.</summary>
    public static bool AnswersTo(string member, string name) =>
        member == name || (member[0] != '.' && member.EndsWith($".{name}", StringComparison.Ordinal));

    /// <summary>Whether a member asks, by DebuggerBrowsable(Never), not to be shown.</summary>
    public static bool IsHidden(MetadataReader metadata, CustomAttributeHandleCollection attributes) =>
        metadata.FindAttribute(attributes, "DebuggerBrowsableAttribute")?.ReadInt32() == 0;

    private List<Property> ReadProperties()
    {
        var found = new List<Property>();
        if (type.Module is not { } module) return found;
        foreach (PropertyDefinitionHandle handle in type.Definition.GetProperties())
        {
            PropertyDefinition property = module.Metadata.GetPropertyDefinition(handle);
            PropertyAccessors accessors = property.GetAccessors();
            if (Accessor(accessors.Getter) is not { Parameters.Length: 0 } getter) continue;
            string name = module.Metadata.GetString(property.Name);
            found.Add(
                new Property(
                    name,
                    getter,
                    Accessor(accessors.Setter),
                    IsHidden(module.Metadata, property.GetCustomAttributes())));
        }
        return found;

        Callable? Accessor(MethodDefinitionHandle handle) =>
            handle.IsNil ? null : new Callable(type, module.Method(handle));
    }
}

internal sealed class Field(TargetType owner, FieldDefinitionHandle handle)
{
    private readonly FieldDefinition definition = owner.Module!.Metadata.GetFieldDefinition(handle);

    public TargetType Owner => owner;

    public int Token => MetadataTokens.GetToken(handle);

    public string RawName { get; } =
        owner.Module!.Metadata.GetString(owner.Module.Metadata.GetFieldDefinition(handle).Name);

    /// <summary>
    /// An auto-property's field goes by the property's name. Null for a field that stores nothing of the user's.
    /// </summary>
    public string? Name => GeneratedNames.Field(RawName);

    public bool IsStatic => definition.Attributes.HasFlag(FieldAttributes.Static);

    public bool IsReadOnly => definition.Attributes.HasFlag(FieldAttributes.InitOnly);

    public bool IsConstant => definition.Attributes.HasFlag(FieldAttributes.Literal);

    public bool IsPublic => (definition.Attributes & FieldAttributes.FieldAccessMask) == FieldAttributes.Public;

    public object? ConstantValue => owner.Module!.Metadata.ReadConstant(definition.GetDefaultValue());

    public TypeName Type => definition.DecodeSignature(Signatures.Decoder, owner.Name.Arguments);

    /// <summary>As the source has it, in a variable of that type.</summary>
    public TypeName TypeIn(TypeName? holder) =>
        definition.DecodeSignature(Signatures.ForVariables(0), owner.Name.ArgumentsAs(holder))
            .As(owner.Module!.Metadata, definition.GetCustomAttributes());
}

internal sealed record Property(string Name, Callable Getter, Callable? Setter, bool IsHidden)
{
    /// <summary>The field that holds its value, so that it can be read without running code.</summary>
    public Field? BackingField =>
        Getter.Method.IsCompilerGenerated
            ? Getter.Owner.Declared.Fields.Find(each => each.RawName == $"<{Name}>k__BackingField")
            : null;
}

/// <summary>A method of a type whose type arguments are known.</summary>
internal sealed class Callable(TargetType owner, Method method)
{
    private readonly MethodSignature<TypeName> signature =
        method.Definition.DecodeSignature(Signatures.Decoder, owner.Name.Arguments);

    public TargetType Owner => owner;

    public Method Method => method;

    public TypeName[] Parameters => [.. signature.ParameterTypes];

    public TypeName ReturnType => signature.ReturnType;

    public bool IsPublic =>
        (method.Definition.Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Public;

    /// <summary>The runtime boxes what an evaluation returns, which a span does not survive.</summary>
    public bool CanBeCalled =>
        signature.GenericParameterCount == 0
            && ReturnType != TypeName.Unsupported
            && ReturnType.FullName is not ("System.Span`1" or "System.ReadOnlySpan`1");

    /// <summary>The value of an optional parameter, or null if it is required.</summary>
    public Constant? DefaultOf(int position)
    {
        MetadataReader metadata = method.Module.Metadata;
        foreach (Parameter parameter in method.Definition.GetParameters().Select(metadata.GetParameter))
        {
            if (parameter.SequenceNumber == position + 1 && parameter.GetDefaultValue() is { IsNil: false } value)
            {
                return new Constant(metadata.ReadConstant(value));
            }
        }
        return null;
    }
}
