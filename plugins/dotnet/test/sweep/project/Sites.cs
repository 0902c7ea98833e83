/// <summary>Lists each statement's sub-expressions that have no side effect, and are valid before it has run.</summary>
internal sealed class Sites(SemanticModel model)
{
    private static readonly string[] PureTypes =
        ["Enumerable", "String", "Math", "Path", "Char", "Enum", "Type", "Regex", "Convert", "Nullable",
            "MemoryExtensions"];
    private static readonly string[] PureVerbs =
        ["Get", "Is", "Has", "To", "As", "Contains", "Find", "Exists", "TrueFor", "IndexOf", "Equals", "CompareTo",
            "Slice"];
    private static readonly string[] ImpureNames = ["GetEnumerator", "GetOrAdd", "CopyTo", "Sort", "Reverse", "Emit"];

    public IEnumerable<object> All() =>
        from stop in model.SyntaxTree.GetRoot().DescendantNodes()
        where stop is ArrowExpressionClauseSyntax || (stop is StatementSyntax && stop is not (BlockSyntax
            or LocalFunctionStatementSyntax or TryStatementSyntax or DoStatementSyntax or LabeledStatementSyntax))
        let start = (stop as ArrowExpressionClauseSyntax)?.Expression ?? stop
        group stop by start.GetLocation().GetLineSpan().StartLinePosition.Line + 1 into line
        select new { file = model.SyntaxTree.FilePath, line = line.Key, expressions = ExpressionsOf(line.First()) };

    private IEnumerable<string> ExpressionsOf(SyntaxNode stop) =>
        from node in stop.DescendantNodes(inner =>
            inner == stop || inner is not (StatementSyntax or SwitchSectionSyntax or AnonymousFunctionExpressionSyntax
                or QueryBodySyntax or PatternSyntax)).OfType<ExpressionSyntax>()
        where IsValue(node) && IsPure(node, 0) && !NeedsVariableOf(stop, node)
        select node.ToString();

    /// <summary>
    /// Not a type, a method, a member's name, or a form such as `new()` that takes its type from its place.
    /// </summary>
    private bool IsValue(ExpressionSyntax node) =>
        model.GetTypeInfo(node).Type is { SpecialType: not SpecialType.System_Void }
        && model.GetSymbolInfo(node).Symbol is not (INamespaceOrTypeSymbol or IDiscardSymbol)
        && node is not (BaseExpressionSyntax or RefExpressionSyntax or InitializerExpressionSyntax or ArrayTypeSyntax
            or OmittedArraySizeExpressionSyntax or AssignmentExpressionSyntax)
        && !TakesItsType(node)
        && node.GetFirstToken().Text is not ("." or "[")
        && !(node is SimpleNameSyntax
        && node.Parent is MemberBindingExpressionSyntax or NameEqualsSyntax or NameColonSyntax)
        && (node.Parent as MemberAccessExpressionSyntax)?.Name != node
        && !(node.Parent is AssignmentExpressionSyntax { OperatorToken.Text: "=" } assignment
        && assignment.Left == node)
        && !node.Ancestors().Any(IsNameof);

    private static bool TakesItsType(ExpressionSyntax node) =>
        node is ImplicitObjectCreationExpressionSyntax || node.IsKind(SyntaxKind.DefaultLiteralExpression);

    private static bool IsNameof(SyntaxNode node) =>
        node is InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } };

    private bool NeedsVariableOf(SyntaxNode stop, ExpressionSyntax node) =>
        node.DescendantNodesAndSelf().OfType<IdentifierNameSyntax>().Any(name =>
            model.GetSymbolInfo(name).Symbol is (ILocalSymbol or IRangeVariableSymbol) and { Locations: [var place] }
            && stop.Span.Contains(place.SourceSpan) && !node.Span.Contains(place.SourceSpan));

    private bool IsPure(SyntaxNode root, int depth) => root.DescendantNodesAndSelf().All(node => node switch
    {
        AssignmentExpressionSyntax => node.Parent is InitializerExpressionSyntax,
        AwaitExpressionSyntax or ThrowExpressionSyntax or StackAllocArrayCreationExpressionSyntax => false,
        DeclarationExpressionSyntax => node != root && node.Parent is ArgumentSyntax { Parent: ArgumentListSyntax },
        PrefixUnaryExpressionSyntax or PostfixUnaryExpressionSyntax =>
            !node.ChildTokens().Any(sign => sign.Text is "++" or "--"),
        ArgumentSyntax { RefKindKeyword.Text: "ref" or "out" } argument =>
            argument.Expression is DeclarationExpressionSyntax,
        InvocationExpressionSyntax when IsNameof(node) => true,
        InvocationExpressionSyntax => model.GetSymbolInfo(node).Symbol is IMethodSymbol method && IsPure(method, depth),
        // A method that is handed over, as to Select.
        SimpleNameSyntax when model.GetSymbolInfo(node).Symbol is IMethodSymbol method => IsPure(method, depth),
        BaseObjectCreationExpressionSyntax => model.GetTypeInfo(node).Type is { } type
            && (type.IsValueType || type.IsRecord || type.ContainingNamespace.Name is "Generic" or "System" or "Text"),
        _ => true,
    });

    private bool IsPure(IMethodSymbol method, int depth)
    {
        const int maxDepth = 2;
        if (method.ReturnsVoid || ImpureNames.Contains(method.Name)) return false;
        if (method.DeclaringSyntaxReferences is [var source])
        {
            return depth < maxDepth
                && source.GetSyntax().ChildNodes()
                .FirstOrDefault(part => part is ArrowExpressionClauseSyntax or BlockSyntax) is { } body
                && new Sites(model.Compilation.GetSemanticModel(body.SyntaxTree)).IsPure(body, depth + 1);
        }
        return PureTypes.Contains(method.ContainingType.Name) || method.Name == "TryGetValue"
            || PureVerbs.Any(method.Name.StartsWith)
            || method.ContainingNamespace.ToString()!.StartsWith("Microsoft.CodeAnalysis");
    }
}
