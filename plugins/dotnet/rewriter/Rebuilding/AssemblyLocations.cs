namespace Rewriter.Rebuilding;

/// <summary>A rewritten assembly lies in another folder, which the program is not to see.</summary>
internal static class AssemblyLocations
{
    public static bool IsAssembly(ITypeSymbol? type) =>
        type is { Name: "Assembly", ContainingNamespace.Name: "Reflection" };

    public static void Hide(SemanticModel model, SourceEdits edits)
    {
        foreach (SyntaxToken name in model.SyntaxTree.GetRoot().DescendantTokens()
            .Where(token => token.Text == "Location"))
        {
            SyntaxNode? access = name.Parent!.Parent is MemberBindingExpressionSyntax binding ? binding.Parent
                : name.Parent.Parent;
            if (access is not (MemberAccessExpressionSyntax or ConditionalAccessExpressionSyntax)
                || access.GetLastToken() != name
                || !IsAssembly(model.GetTypeInfo(access.ChildNodes().First()).Type)) continue;
            while (access.GetFirstToken().Text == ".") access = access.Parent!;
            if (access.GetLastToken() != name || access.Parent is AnonymousObjectMemberDeclaratorSyntax) continue;
            if (access.Ancestors().Any(each => Code.IsQuoted(each, model))) continue;
            Unit unit = edits.Begin(access.Span, "Assembly.Location");
            edits.Replace(
                unit, access.GetFirstToken().Span, $"DebugmcpRuntime.Probes.Original({access.GetFirstToken().Text}");
            edits.Replace(unit, name.Span, "Location)");
        }
    }
}
