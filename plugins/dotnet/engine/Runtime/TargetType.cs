using System.Reflection.Metadata.Ecma335;

namespace Engine.Runtime;

/// <summary>A type in the program, with its type arguments.</summary>
internal sealed class TargetType
{
    private readonly TypeCatalog catalog;
    private TypeMembers? members;
    private List<TargetType>? lineage;
    private string? displayName;

    public TargetType(CorType type, TypeCatalog catalog, ModuleCatalog modules)
    {
        this.catalog = catalog;
        Cor = type;
        Kind = type.Kind;
        if (IsArray || Kind is ElementType.Pointer or ElementType.ByRef)
        {
            Arguments = [catalog.Of(type.Element)];
            FullName = IsArray ? $"[{new string(',', type.Rank - 1)}]" : "*";
        }
        else if (Kind is ElementType.Class or ElementType.ValueType)
        {
            Arguments = [.. type.Arguments.Select(catalog.Of)];
            CorClass open = type.Class;
            Module = modules.Find(open.Module);
            Handle = (TypeDefinitionHandle)MetadataTokens.Handle(open.Token);
            FullName = Module?.Metadata.FullName(Handle) ?? "dynamic";
        }
        else
        {
            string name = Kind == ElementType.FunctionPointer ? nameof(IntPtr) : Kind.ToString();
            Module = modules.CoreLibrary;
            Handle = catalog.CoreHandle(name);
            FullName = $"System.{name}";
        }
    }

    public CorType Cor { get; }

    public ElementType Kind { get; }

    /// <summary>Null for an array, a pointer, and a type that was made at run time.</summary>
    public Module? Module { get; }

    public TypeDefinitionHandle Handle { get; }

    public TargetType[] Arguments { get; } = [];

    /// <summary>As <see cref="TypeName"/> has it.</summary>
    public string FullName { get; }

    public TypeName Name => new(FullName, [.. Arguments.Select(argument => argument.Name)]);

    public string SimpleName => Module is null ? FullName : Module.Metadata.GetString(Definition.Name);

    public string Namespace => Outer?.Namespace ?? Module!.Metadata.GetString(Definition.Namespace);

    public string ReflectionName => Outer is { } outer ? $"{outer.ReflectionName}+{SimpleName}" : FullName;

    /// <summary>As C# writes it, without namespaces.</summary>
    public string DisplayName => displayName ??= TypeDisplay.Of(this);

    public TypeDefinition Definition => Module!.Metadata.GetTypeDefinition(Handle);

    public CorClass Class => Module!.Cor.Class(MetadataTokens.GetToken(Handle));

    public bool IsArray => Kind is ElementType.Array or ElementType.Vector;

    public bool IsEnum => Lineage is [_, { FullName: "System.Enum" }, ..];

    public bool IsNullable => FullName == "System.Nullable`1";

    public bool IsValueType => Kind is not (ElementType.Class or ElementType.String or ElementType.Object) && !IsArray;

    public bool IsRefLike => Kind == ElementType.ValueType
        && Module?.Metadata.HasAttribute(Definition.GetCustomAttributes(), "IsByRefLikeAttribute") is true;

    public bool IsUserCode => Module?.IsUserCode ?? false;

    /// <summary>The members that this very type declares.</summary>
    public TypeMembers Declared => members ??= new TypeMembers(this);

    /// <summary>This type, then its bases.</summary>
    public List<TargetType> Lineage => lineage ??= [this, .. Base?.Lineage ?? []];

    public IEnumerable<Field> Fields => Lineage.SelectMany(type => type.Declared.Fields);

    public IEnumerable<Property> Properties => Lineage.SelectMany(type => type.Declared.Properties);

    /// <summary>The type that it is nested in, if it is.</summary>
    public TargetType? Outer
    {
        get
        {
            if (Module is null || Definition.GetDeclaringType() is not { IsNil: false } outer) return null;
            return catalog.Of(
                Module, outer, Arguments.Take(Module.Metadata.GetTypeDefinition(outer).GetGenericParameters().Count));
        }
    }

    private TargetType? Base => Kind switch
    {
        _ when FullName == "System.Object" => null,
        ElementType.Class or ElementType.ValueType => Cor.Base is { } type ? catalog.Of(type) : null,
        _ => catalog.Core(IsArray ? nameof(Array) : nameof(Object)),
    };

    public bool DerivesFrom(string fullName) => Lineage.Exists(type => type.FullName == fullName);

    /// <summary>Whether a value of this type is one of that class or interface. Variance is not considered.</summary>
    public bool IsA(TypeName other)
    {
        string wanted = other.ToString();
        return Lineage.SelectMany(type => type.Interfaces().Prepend(type.Name)).Any(name => name.ToString() == wanted);
    }

    public IEnumerable<Callable> Methods(string name) => Lineage.SelectMany(type => type.Declared.Methods(name));

    private IEnumerable<TypeName> Interfaces()
    {
        TypeName[] arguments = Name.Arguments;
        if (Kind == ElementType.Vector)
        {
            string[] generic = ["IEnumerable", "ICollection", "IList", "IReadOnlyCollection", "IReadOnlyList"];
            return generic.Select(name => new TypeName($"System.Collections.Generic.{name}`1", arguments));
        }
        if (Module?.Metadata is not { } metadata) return [];
        return Definition.GetInterfaceImplementations()
            .Select(each =>
                Signatures.Decode(metadata, metadata.GetInterfaceImplementation(each).Interface, arguments));
    }
}
