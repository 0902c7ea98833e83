namespace Rewriter.Recording;

/// <summary>Finds the functions of a file, and says what each is.</summary>
internal sealed class FunctionFinder(SemanticModel model, SourceEdits edits, Table table, bool isIncluded)
{
    /// <summary>Of xUnit, NUnit and MSTest. What is derived from them counts too.</summary>
    private static readonly string[] TestAttributes =
    [
        "Xunit.FactAttribute", "Xunit.TheoryAttribute", "NUnit.Framework.TestAttribute",
            "NUnit.Framework.TestCaseAttribute",
        "NUnit.Framework.TestCaseSourceAttribute", "NUnit.Framework.TheoryAttribute",
        "Microsoft.VisualStudio.TestTools.UnitTesting.TestMethodAttribute",
    ];

    private static readonly string[] FixtureEndings =
        ["SetUpAttribute", "TearDownAttribute", "InitializeAttribute", "CleanupAttribute"];

    public SemanticModel Model => model;

    public SourceEdits Edits => edits;

    public Table Table => table;

    public void Search(SyntaxNode? node, FunctionFacts? outer)
    {
        if (node is null || Code.IsQuoted(node, model)) return;
        SyntaxNode? body = node switch
        {
            AnonymousFunctionExpressionSyntax lambda => lambda.Body,
            BaseMethodDeclarationSyntax or LocalFunctionStatementSyntax or AccessorDeclarationSyntax
                or BasePropertyDeclarationSyntax =>
                node.ChildNodes().FirstOrDefault(child => child is BlockSyntax or ArrowExpressionClauseSyntax),
            CompilationUnitSyntax when node.ChildNodes().Any(child => child is GlobalStatementSyntax) => node,
            _ => null,
        };
        if (body is not null && SymbolOf(node) is { } method)
        {
            new FunctionRewriter(this, Describe(node, method, outer), method, node).Rewrite(body);
        }
        foreach (SyntaxNode child in node.ChildNodes()
            .Where(child => child != body && child is not GlobalStatementSyntax))
        {
            Search(child, outer);
        }
    }

    public (int First, int Last) LinesOf(TextSpan span)
    {
        LinePositionSpan lines = model.SyntaxTree.GetLineSpan(span).Span;
        return (lines.Start.Line + 1, lines.End.Line + 1);
    }

    private IMethodSymbol? SymbolOf(SyntaxNode node) => node is AnonymousFunctionExpressionSyntax
        ? model.GetSymbolInfo(node).Symbol as IMethodSymbol
        : model.GetDeclaredSymbol(
        node) switch
        { IPropertySymbol property => property.GetMethod, var other => other as IMethodSymbol };

    private FunctionFacts Describe(SyntaxNode node, IMethodSymbol method, FunctionFacts? outer)
    {
        List<SyntaxNode> own = [.. node.DescendantNodes(inner => inner == node
            || inner is not (AnonymousFunctionExpressionSyntax or LocalFunctionStatementSyntax
            or BaseTypeDeclarationSyntax))];
        bool isMember = method.MethodKind is not (MethodKind.AnonymousFunction or MethodKind.LocalFunction);
        bool isConstructor = method.MethodKind == MethodKind.Constructor;
        // A struct has no value until its constructor has run.
        bool hasReceiver = isMember && !method.IsStatic && !method.ContainingType.IsRefLikeType
            && !(isConstructor && method.ContainingType.IsValueType);
        string? kind = own.Exists(inner => inner is YieldStatementSyntax) ? "generator"
            : method.IsAsync ? "async"
            : isConstructor && hasReceiver ? "constructor" : null;
        int start = node.ChildNodesAndTokens().First(part => !part.IsKind(SyntaxKind.AttributeList)).SpanStart;
        var (first, last) = LinesOf(TextSpan.FromBounds(start, node.Span.End));
        var facts = new FunctionFacts(table.Functions.Count + 1, NameOf(method, outer), model.SyntaxTree.FilePath,
            first, last, outer?.Id ?? 0, kind)
        {
            Role = RoleOf(method),
            IsIncluded = isIncluded,
            Locals = [.. own.Select(DeclaredName).OfType<string>().Distinct()],
        };
        if (hasReceiver) facts.Parameters.Add(ValuePath.OfReceiver(method.ContainingType));
        facts.Parameters.AddRange(
            method.Parameters.Where(each => each is { IsDiscard: false, Name: not "" }).Select(ValuePath.OfVariable));
        table.Functions.Add(facts);
        return facts;
    }

    private static string? DeclaredName(SyntaxNode node) => node switch
    {
        VariableDeclaratorSyntax variable => variable.Identifier.ValueText,
        SingleVariableDesignationSyntax variable => variable.Identifier.ValueText,
        ForEachStatementSyntax loop => loop.Identifier.ValueText,
        CatchDeclarationSyntax { Identifier.ValueText: [_, ..] name } => name,
        _ => null,
    };

    private static string NameOf(IMethodSymbol method, FunctionFacts? outer)
    {
        string type = method.ContainingType.Name;
        return method.MethodKind switch
        {
            MethodKind.AnonymousFunction => $"{outer?.Name ?? type}.<lambda>",
            MethodKind.LocalFunction => $"{outer?.Name ?? type}.{method.Name}",
            MethodKind.Constructor or MethodKind.StaticConstructor => $"{type}.{type}",
            _ => $"{type}.{(method.Name == "<Main>$" ? "Main" : method.Name.Split('.')[^1])}",
        };
    }

    private static Role RoleOf(IMethodSymbol method)
    {
        if (method is { IsStatic: true, Name: "Main" or "<Main>$" }) return Role.Entry;
        List<string> attributes = [.. AttributesOf(method)];
        if (attributes.Intersect(TestAttributes).Any())
        {
            return attributes.Exists(name => name.Contains(".ExpectedException")) ? Role.TestThatThrows : Role.Test;
        }
        // These are xUnit's way to set up.
        bool isAroundTests = method.Name is ".ctor" or "InitializeAsync" or "Dispose" or "DisposeAsync"
            && method.ContainingType.GetMembers().SelectMany(AttributesOf).Intersect(TestAttributes).Any();
        return isAroundTests || attributes.Exists(name => FixtureEndings.Any(name.EndsWith)) ? Role.Fixture : Role.None;
    }

    private static IEnumerable<string> AttributesOf(ISymbol member)
    {
        foreach (AttributeData attribute in member.GetAttributes())
        {
            for (INamedTypeSymbol? type = attribute.AttributeClass; type is not null; type = type.BaseType)
            {
                yield return type.ToDisplayString();
            }
        }
    }
}
