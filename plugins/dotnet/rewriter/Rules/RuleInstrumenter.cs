namespace Rewriter.Rules;

/// <summary>
/// A breakpoint's expressions. Its place in the job's list is its slot in the memory that the engine shares.
/// </summary>
internal sealed record Rule(string File, int Line, string? Condition, string[]? Logged);

/// <summary>Puts a breakpoint's rule before its statement, as code with no line, which a step passes over.</summary>
internal sealed class RuleInstrumenter(Rule[] rules) : IInstrumenter
{
    private readonly Dictionary<Unit, int> slots = [];

    public bool Wants(string path) => rules.Any(rule => rule.File == path);

    public void Instrument(SemanticModel model, SourceEdits edits)
    {
        SyntaxTree tree = model.SyntaxTree;
        bool hasOwnLines =
            tree.GetRoot().GetFirstDirective(directive => directive is LineOrSpanDirectiveTriviaSyntax) is not null;
        if (hasOwnLines || model.Compilation.Options.OptimizationLevel == OptimizationLevel.Release) return;
        for (int slot = 0; slot < rules.Length; slot++)
        {
            Rule rule = rules[slot];
            if (rule.File != tree.FilePath || StatementAt(rule.Line, model) is not { } statement) continue;
            if (!(rule.Logged ?? []).Append(rule.Condition ?? "true").All(IsExpression)) continue;
            Unit unit = edits.Begin(statement.Span, $"line {rule.Line}");
            slots[unit] = slot;
            bool needsBlock = statement.Parent is not (BlockSyntax or SwitchSectionSyntax or GlobalStatementSyntax);
            string logged =
                string.Join(", ", (rule.Logged ?? []).Select(expression => $"(object)unchecked({expression}\n)"));
            Hide(statement.SpanStart, $$"""
                {{(needsBlock ? "{" : "")}}
                if (DebugmcpRuntime.Rules.Enter({{slot}}))
                    try
                    {
                        if (DebugmcpRuntime.Rules.Logs({{slot}}, unchecked({{rule.Condition ?? "true"}}
                        ))) DebugmcpRuntime.Rules.Log({{slot}}, new object[] { {{logged}} });
                    }
                    catch { DebugmcpRuntime.Rules.Fail({{slot}}); }
                """);
            if (needsBlock) Hide(statement.Span.End, "}");

            void Hide(int position, string code)
            {
                LinePosition place = tree.GetText().Lines.GetLinePosition(position);
                edits.Insert(unit, position,
                    $"\n#line hidden\n{code}\n#line {place.Line + 1}\n{new string(' ', place.Character)}");
            }
        }
    }

    public void Settle(IEnumerable<SourceEdits> files, Outcome outcome) => outcome.Slots.AddRange(
        from unit in files.SelectMany(file => file.Units)
        where unit.Problem is null
            && slots.ContainsKey(unit)
        select slots[unit]);

    public void Save(string folder)
    {
    }

    private static bool IsExpression(string text) =>
        SyntaxFactory.ParseExpression(text) is { ContainsDiagnostics: false, ContainsDirectives: false } expression
        && !expression.DescendantTokens().Any(token => token.Text == "await");

    /// <summary>Null unless the debugger would stop for that line exactly as often as one statement begins.</summary>
    private static StatementSyntax? StatementAt(int line, SemanticModel model)
    {
        TextLineCollection lines = model.SyntaxTree.GetText().Lines;
        if (line > lines.Count) return null;
        TextSpan span = lines[line - 1].Span;
        SyntaxNode root = model.SyntaxTree.GetRoot();
        List<SyntaxToken> tokens = [.. root.DescendantTokens(span).Where(token => span.Contains(token.SpanStart))];
        SyntaxToken first = tokens.SkipWhile(token => token.IsKind(SyntaxKind.ElseKeyword)).FirstOrDefault();
        if (first.Parent?.FirstAncestorOrSelf<StatementSyntax>() is not { } statement
            || statement.SpanStart != first.SpanStart)
        {
            return null;
        }
        // The body of a lambda on the line stops too.
        if (statement.Parent!.DescendantNodes(span).Any(node => span.Contains(node.SpanStart)
            && node is AnonymousFunctionExpressionSyntax or QueryExpressionSyntax
            or LocalFunctionStatementSyntax)) return null;
        if (statement.Parent is LabeledStatementSyntax || statement.Ancestors().Any(node => Code.IsQuoted(node, model)))
        {
            return null;
        }
        return statement switch
        {
            LocalDeclarationStatementSyntax local =>
                !local.IsConst && local.Declaration.Variables[0].Initializer is not null ? local : null,
            ExpressionStatementSyntax { Expression: InvocationExpressionSyntax call }
                when model.GetSymbolInfo(call).Symbol is IMethodSymbol { IsConditional: true }
                    or IMethodSymbol { IsPartialDefinition: true } => null,
            ExpressionStatementSyntax or IfStatementSyntax or SwitchStatementSyntax or ReturnStatementSyntax
                or ThrowStatementSyntax
                or YieldStatementSyntax or BreakStatementSyntax or ContinueStatementSyntax or GotoStatementSyntax
                or LockStatementSyntax or CommonForEachStatementSyntax => statement,
            _ => null,
        };
    }
}
