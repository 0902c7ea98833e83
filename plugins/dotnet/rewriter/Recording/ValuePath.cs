namespace Rewriter.Recording;

/// <summary>
/// A variable and the fields after it. Inserted code reads only the root, which cannot fail. The runtime follows the
/// fields from there, and stops at a null.
/// </summary>
/// <param name="Root">Code for the variable, with any fields of structs after it.</param>
internal sealed record ValuePath(string Name, string Root, ITypeSymbol RootType, ITypeSymbol Type)
{
    /// <summary>Each as its declaring type's name, a colon and its own.</summary>
    public string[] Fields { get; private init; } = [];

    public ValuePath? Owner { get; private init; }

    public ISymbol? Variable { get; private init; }

    /// <summary>Where a static root is named. To read it any sooner could run its type's initializer.</summary>
    public ExpressionSyntax? StaticNode { get; private init; }

    /// <summary>The root is a reference, which may be null.</summary>
    public bool IsByRef { get; private init; }

    public static ValuePath OfReceiver(ITypeSymbol type) => new("this", "this", type, type);

    public static ValuePath OfVariable(ISymbol variable)
    {
        var (type, kind) = variable is ILocalSymbol local
            ? (local.Type, local.RefKind)
            : (((IParameterSymbol)variable).Type, ((IParameterSymbol)variable).RefKind);
        bool isByRef = kind != RefKind.None && !type.IsRefLikeType;
        return new ValuePath(variable.Name, $"@{variable.Name}", type, type) { Variable = variable, IsByRef = isByRef };
    }

    /// <summary>Null if it takes code to get the value.</summary>
    public static ValuePath? Of(ExpressionSyntax node, SemanticModel model)
    {
        switch (node)
        {
            case ParenthesizedExpressionSyntax parenthesized:
                return Of(parenthesized.Expression, model);
            case PostfixUnaryExpressionSyntax bang when bang.IsKind(SyntaxKind.SuppressNullableWarningExpression):
                return Of(bang.Operand, model);
            case InstanceExpressionSyntax:
                return Receiver();
            case not (IdentifierNameSyntax or MemberBindingExpressionSyntax)
                when !node.IsKind(SyntaxKind.SimpleMemberAccessExpression):
                return null;
        }
        ISymbol? symbol = model.GetSymbolInfo(node).Symbol;
        if (symbol is ILocalSymbol { IsConst: false } or IParameterSymbol) return OfVariable(symbol);
        if (symbol is null || StorageOf(symbol) is not var (field, type)) return null;
        if (symbol.IsStatic)
        {
            if (symbol.ContainingNamespace.ToDisplayString().Split('.')[0] == "System") return null;
            string name = node is IdentifierNameSyntax ? symbol.Name : $"{symbol.ContainingType.Name}.{symbol.Name}";
            return new ValuePath(
                name, $"{Code.NameOf(symbol.ContainingType)}.@{symbol.Name}", type, type)
            { StaticNode = node };
        }
        ValuePath? owner = node switch
        {
            MemberAccessExpressionSyntax access => Of(access.Expression, model),
            MemberBindingExpressionSyntax => Of(
                node.Ancestors().OfType<ConditionalAccessExpressionSyntax>()
                    .First(access => access.WhenNotNull.Span.Contains(node.Span)).Expression, model),
            _ => Receiver(),
        };
        return owner?.Extend(symbol, field, type);

        ValuePath? Receiver() =>
            model.GetEnclosingSymbol(node.SpanStart)?.ContainingType is { } self ? OfReceiver(self) : null;
    }

    private ValuePath Extend(ISymbol member, string field, ITypeSymbol type)
    {
        ValuePath longer =
            this with { Name = $"{Name}.{member.Name}", Type = type, Owner = Type.IsValueType ? null : this };
        bool isInPlace = Fields is [] && StaticNode is null && !IsByRef && Type.IsValueType
            && Type.OriginalDefinition.SpecialType != SpecialType.System_Nullable_T;
        return isInPlace
            ? longer with { Root = $"{Root}.@{member.Name}", RootType = type }
            : longer with { Fields = [.. Fields, $"{member.ContainingType.MetadataName}:{field}"] };
    }

    /// <summary>
    /// The field behind a member: itself, or that of an automatic property which nothing can override.
    /// </summary>
    private static (string, ITypeSymbol)? StorageOf(ISymbol member) => member switch
    {
        IFieldSymbol { IsConst: false, RefKind: RefKind.None } field =>
            ((field.CorrespondingTupleField ?? field).Name, field.Type),
        IPropertySymbol { GetMethod: { } getter, IsIndexer: false, IsAbstract: false, IsExtern: false } property
            when IsAutomatic(getter)
                && (property is { IsVirtual: false, IsOverride: false } || property.ContainingType.IsSealed)
            => ($"<{property.Name}>k__BackingField", property.Type),
        _ => null,
    };

    private static bool IsAutomatic(IMethodSymbol getter) =>
        getter.GetAttributes().Any(attribute => attribute.AttributeClass?.Name == "CompilerGeneratedAttribute")
        || (getter.AssociatedSymbol!.DeclaringSyntaxReferences is [var only] && only.GetSyntax() switch
        {
            ParameterSyntax => true,
            PropertyDeclarationSyntax { AccessorList.Accessors: var accessors } property =>
                !property.Modifiers.Any(SyntaxKind.PartialKeyword)
                && accessors.All(accessor => accessor is { Body: null, ExpressionBody: null }),
            _ => false,
        });
}
