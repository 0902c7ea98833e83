using MethodAttributes = System.Reflection.MethodAttributes;
using System.Reflection.Metadata.Ecma335;

namespace Engine.Symbols;

/// <summary>Where a method hands control back for an await that is not done, and where it goes on.</summary>
internal sealed record Await(int YieldOffset, int ResumeOffset);

/// <summary>A method's metadata and debug information.</summary>
internal sealed class Method(Module module, int token)
{
    private static readonly Guid AsyncSteppingKind = new("54FD2AC5-E925-401A-9C2A-F94F171072F8");
    private static readonly Guid HoistedScopesKind = new("6DA9A61E-F8C7-4874-BE62-68BC5630DF71");
    private static readonly string[] NotToStepInto =
        ["DebuggerHiddenAttribute", "DebuggerStepThroughAttribute", "DebuggerNonUserCodeAttribute"];

    private List<SequencePoint>? points, visiblePoints;
    private string? displayName;
    private byte[]? code;
    private List<List<Import>>? usings;

    public Module Module => module;

    public MethodDefinitionHandle Handle => (MethodDefinitionHandle)MetadataTokens.Handle(token);

    public MethodDefinition Definition => module.Metadata.GetMethodDefinition(Handle);

    public CorFunction Function => module.Cor.Function(token);

    public string Name => module.Metadata.GetString(Definition.Name);

    public bool IsStatic => Definition.Attributes.HasFlag(MethodAttributes.Static);

    public bool IsVirtual => Definition.Attributes.HasFlag(MethodAttributes.Virtual);

    public bool IsOverride => IsVirtual && !Definition.Attributes.HasFlag(MethodAttributes.NewSlot);

    /// <summary>Whether it is a lambda or a local function.</summary>
    public bool IsNested => GeneratedNames.Outermost(Declared.Name) is not null;

    /// <summary>The name of the member whose source has it.</summary>
    public string OutermostName => GeneratedNames.Outermost(Declared.Name) ?? Declared.Name;

    public List<List<Import>> Usings => usings ??= Imports.Of(this);

    /// <summary>Those of its class, then its own.</summary>
    public IEnumerable<GenericParameter> GenericParameters =>
        module.Metadata.GetTypeDefinition(Definition.GetDeclaringType()).GetGenericParameters()
            .Concat(Definition.GetGenericParameters()).Select(module.Metadata.GetGenericParameter);

    public bool IsGeneric => ClassArity + Definition.GetGenericParameters().Count > 0;

    public int ClassArity =>
        module.Metadata.GetTypeDefinition(Definition.GetDeclaringType()).GetGenericParameters().Count;

    public Signatures Decoder => Signatures.ForVariables(ClassArity);

    public bool IsCompilerGenerated =>
        module.Metadata.HasAttribute(Definition.GetCustomAttributes(), "CompilerGeneratedAttribute");

    public byte[] Code => code ??= module.ReadCode(Definition);

    /// <summary>In the order of their offsets, hidden ones too.</summary>
    public List<SequencePoint> Points =>
        points ??= module.Pdb is { } pdb ? [.. pdb.GetMethodDebugInformation(Handle).GetSequencePoints()] : [];

    public List<SequencePoint> VisiblePoints => visiblePoints ??= Points.FindAll(point => !point.IsHidden);

    public bool IsAsync => DebugInformation(AsyncSteppingKind) is not null;

    public bool IsStateMachine =>
        module.Pdb?.GetMethodDebugInformation(Handle).GetStateMachineKickoffMethod().IsNil is false;

    /// <summary>For the body of an async method or an iterator, the method as it was written.</summary>
    public Method Declared =>
        module.Pdb?.GetMethodDebugInformation(Handle).GetStateMachineKickoffMethod() is { IsNil: false } kickoff
            ? module.Method(kickoff)
            : this;

    /// <summary>Such as Cart.Total, or Cart.Total.lambda.</summary>
    public string DisplayName => displayName ??= Describe(withNamespace: false);

    public string QualifiedName => Describe(withNamespace: true);

    public bool IsWorthStepping
    {
        get
        {
            if (VisiblePoints.Count == 0) return false;
            if (IsCompilerGenerated && Definition.Attributes.HasFlag(MethodAttributes.SpecialName)) return false;
            return !NotToStepInto.Any(name => module.Metadata.HasAttribute(Definition.GetCustomAttributes(), name));
        }
    }

    /// <summary>The statement that an offset belongs to, or follows.</summary>
    public SequencePoint? PointAt(int offset)
    {
        int index = Points.FindLastIndex(point => !point.IsHidden && point.Offset <= offset);
        if (index < 0) index = Points.FindIndex(point => !point.IsHidden);
        return index < 0 ? null : Points[index];
    }

    public bool IsHiddenAt(int offset) =>
        Points.FindLastIndex(point => point.Offset <= offset) is var index && (index < 0 || Points[index].IsHidden);

    /// <summary>
    /// Whether the offset is in a breakpoint's compiled rule: a try block with no line, or its catch of everything.
    /// </summary>
    public bool IsRuleAt(int offset) => IsHiddenAt(offset) && module.ReadHandlers(Definition).Any(region =>
        region.Kind == ExceptionRegionKind.Catch
        && region.TryOffset <= offset && offset < region.HandlerOffset + region.HandlerLength
        && !VisiblePoints.Exists(point => region.TryOffset <= point.Offset && point.Offset < region.HandlerOffset)
        && module.Metadata.FullName(region.CatchType) == "System.Object");

    /// <summary>Whether this is the brace that opens the method, where nothing happens.</summary>
    public bool IsOpeningBrace(SequencePoint point) =>
        IsBrace(point) && VisiblePoints is [var first, _, ..] && first.Offset == point.Offset;

    public static bool IsBrace(SequencePoint point) =>
        point.StartLine == point.EndLine && point.EndColumn == point.StartColumn + 1;

    public List<Await> Awaits()
    {
        var awaits = new List<Await>();
        if (DebugInformation(AsyncSteppingKind) is not { } blob) return awaits;
        blob.ReadInt32();
        while (blob.RemainingBytes > 0)
        {
            awaits.Add(new Await(blob.ReadInt32(), blob.ReadInt32()));
            blob.ReadCompressedInteger();
        }
        return awaits;
    }

    public bool IsHoistedLocalInScope(int slot, int offset)
    {
        const int entrySize = 8;
        if (DebugInformation(HoistedScopesKind) is not { } blob || blob.Length < (slot + 1) * entrySize) return false;
        blob.Offset = slot * entrySize;
        int start = blob.ReadInt32();
        return start <= offset && offset < start + blob.ReadInt32();
    }

    public TypeName? LocalType(int index, TypeName[] typeArguments) =>
        module.Pdb?.GetMethodDebugInformation(Handle).LocalSignature is { IsNil: false } locals
        ? module.Metadata.GetStandaloneSignature(locals)
            .DecodeLocalSignature(Decoder, typeArguments)
            .ElementAtOrDefault(index)
        : null;

    /// <summary>The first parameter is number 1, and the result is 0.</summary>
    public TypeName ParameterType(int number, TypeName[] typeArguments)
    {
        MethodSignature<TypeName> signature = Definition.DecodeSignature(Decoder, typeArguments);
        TypeName type = number == 0 ? signature.ReturnType : signature.ParameterTypes[number - 1];
        foreach (ParameterHandle handle in Definition.GetParameters())
        {
            Parameter parameter = module.Metadata.GetParameter(handle);
            if (parameter.SequenceNumber == number) return type.As(module.Metadata, parameter.GetCustomAttributes());
        }
        return type;
    }

    /// <summary>The blocks around an offset, outermost first.</summary>
    public List<LocalScope> ScopesAt(int offset)
    {
        var scopes = new List<LocalScope>();
        if (module.Pdb is not { } pdb) return scopes;
        foreach (LocalScopeHandle handle in pdb.GetLocalScopes(Handle))
        {
            LocalScope scope = pdb.GetLocalScope(handle);
            if (scope.StartOffset <= offset && offset < scope.EndOffset) scopes.Add(scope);
        }
        return scopes;
    }

    private BlobReader? DebugInformation(Guid kind) => module.DebugInformation(Handle, kind);

    private string Describe(bool withNamespace)
    {
        MetadataReader metadata = module.Metadata;
        var parts = new List<string> { GeneratedNames.Method(Name) };
        for (TypeDefinitionHandle handle = Definition.GetDeclaringType(); !handle.IsNil;)
        {
            TypeDefinition type = metadata.GetTypeDefinition(handle);
            string name = GeneratedNames.Type(metadata.GetString(type.Name));
            if (GeneratedNames.IsStateMachine(name)) parts[^1] = GeneratedNames.Method(name);
            else if (!GeneratedNames.IsGenerated(name))
            {
                string plain = name.Split('`')[0];
                if (parts.Count == 1) parts[0] = parts[0].Replace(".ctor", plain).Replace(".cctor", plain);
                parts.Insert(0, plain);
            }
            handle = type.GetDeclaringType();
            if (handle.IsNil && withNamespace && !type.Namespace.IsNil)
            {
                parts.Insert(0, metadata.GetString(type.Namespace));
            }
        }
        return string.Join('.', parts);
    }
}
