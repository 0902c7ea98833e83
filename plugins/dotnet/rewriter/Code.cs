namespace Rewriter;

/// <summary>What any inserted code must know of the code around it.</summary>
internal static class Code
{
    public static string NameOf(ITypeSymbol type) => type.ToDisplayString(SymbolDisplayFormat.FullyQualifiedFormat);

    /// <summary>The type of a local that holds a value of this type. An anonymous one has no name.</summary>
    public static string Declared(ITypeSymbol type, SemanticModel model, int position)
    {
        bool hasName = type.ToDisplayParts().All(part => part.Symbol is not INamedTypeSymbol named
            || (!named.IsAnonymousType && named.CanBeReferencedByName && model.IsAccessible(position, named)));
        return hasName && !NameOf(type).Contains("<anonymous") ? NameOf(type) : "var";
    }

    public static bool IsSpan(ITypeSymbol type) =>
        type is { Name: "Span" or "ReadOnlySpan", ContainingNamespace.Name: "System", DeclaringSyntaxReferences: [] };

    public static bool CanBox(ITypeSymbol type, SemanticModel model) =>
        ((CSharpCompilation)model.Compilation).ClassifyConversion(type, model.Compilation.ObjectType)
            is { IsImplicit: true, IsUserDefined: false };

    /// <summary>The program can see the text or the tree of this code, so none of it may change.</summary>
    public static bool IsQuoted(SyntaxNode node, SemanticModel model) => node switch
    {
        QueryExpressionSyntax or AttributeListSyntax
            or InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } } => true,
        AnonymousFunctionExpressionSyntax =>
            model.GetTypeInfo(node).ConvertedType?.ContainingNamespace?.Name == "Expressions",
        InvocationExpressionSyntax or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax =>
            model.GetSymbolInfo(node).Symbol is IMethodSymbol method
                && method.Parameters.Any(parameter => parameter.IsOptional
                && parameter.GetAttributes()
                .Any(each => each.AttributeClass?.Name == "CallerArgumentExpressionAttribute")),
        _ => false,
    };
}
