namespace Rewriter.Recording;

/// <summary>Inserts the probes of one function. No line is added, so stack traces keep their numbers.</summary>
internal sealed class FunctionRewriter(
    FunctionFinder file, FunctionFacts facts, IMethodSymbol method, SyntaxNode declaration)
{
    private const string Probes = "DebugmcpRuntime.Probes";

    private readonly SemanticModel model = file.Model;
    private readonly Unit unit = file.Edits.Begin(declaration.Span, facts.Name);
    private readonly string call = $"__call{facts.Id}", result = $"__result{facts.Id}";
    /// <summary>These can make a reference to what is no value.</summary>
    private readonly bool trustsReferences =
        !declaration.DescendantTokens().Any(token => token.Text is "Unsafe" or "MemoryMarshal");

    /// <summary>What a `return` gives. Null if nothing.</summary>
    private ITypeSymbol? ResultType => method.IsAsync || facts.Kind == "generator"
        ? (method.ReturnType as INamedTypeSymbol)?.TypeArguments.FirstOrDefault()
        : method.ReturnsVoid ? null : method.ReturnType;

    public void Rewrite(SyntaxNode body)
    {
        string arguments = string.Concat(facts.Parameters.Select(
            path => path.Variable is IParameterSymbol { RefKind: RefKind.Out } ? ".Unknown()" : Hand(path)));
        string opening = $"var {call} = {Probes}.Enter({facts.Id}); {call}?{arguments}.Begin(); try {{ ";
        // An iterator may have no catch around a yield. The filter never takes the exception.
        string filter = facts.Kind == "generator" ? ""
            : $"catch (global::System.Exception {result}e) when ({call}?.Throws({result}e) == true) {{ throw; }}";
        string closing = $" {EndProbe()} }} {filter} finally {{ {call}?.Exit(); }} ";
        switch (body)
        {
            case BlockSyntax block:
                Insert(block.OpenBraceToken.Span.End, opening);
                RewriteAll(block.Statements, 0);
                Insert(block.CloseBraceToken.SpanStart, closing);
                break;
            case ArrowExpressionClauseSyntax arrow:
                bool isProperty = declaration is BasePropertyDeclarationSyntax;
                file.Edits.Replace(unit, arrow.ArrowToken.Span, (isProperty ? "{ get { " : "{ ") + opening);
                RewriteBody(arrow.Expression);
                file.Edits.Replace(unit, declaration.GetLastToken().Span, closing + (isProperty ? "} }" : "}"));
                break;
            case ExpressionSyntax expression:
                Insert(body.SpanStart, "{ " + opening);
                RewriteBody(expression);
                Insert(body.Span.End, closing + "}");
                break;
            default:
                List<StatementSyntax> statements =
                    [.. body.ChildNodes().OfType<GlobalStatementSyntax>().Select(each => each.Statement)];
                Insert(statements[0].SpanStart, opening);
                RewriteAll(statements, 0);
                Insert(statements[^1].Span.End, closing);
                break;
        }
    }

    private string EndProbe() =>
        facts.Kind == "generator" ? $"{call}?.End();"
        : method.MethodKind == MethodKind.Constructor
        ? $"{call}?{Hand(ValuePath.OfReceiver(method.ContainingType))}.Return();" : "";

    private void RewriteBody(ExpressionSyntax body)
    {
        bool gives = ResultType is not null && body is not ThrowExpressionSyntax;
        StatementFacts statement =
            Declare(body.Span, gives ? "return" : body is ThrowExpressionSyntax ? "throw" : KindOf(body), 0, body);
        Insert(body.SpanStart, Step(statement) + (gives ? Hold(body) : ""));
        RewriteInside(statement, body);
        Insert(body.Span.End, $"; {Wrote(statement)}{(gives ? Give("Return", "return") : "")}");
    }

    private void RewriteAll(IEnumerable<StatementSyntax> statements, int parent)
    {
        foreach (StatementSyntax statement in statements) Rewrite(statement, parent);
    }

    /// <summary>A statement keeps its scope, since what it declares may be used after it.</summary>
    private void Rewrite(StatementSyntax node, int parent)
    {
        switch (node)
        {
            case BlockSyntax block: RewriteAll(block.Statements, parent); break;
            case LabeledStatementSyntax labeled: Rewrite(labeled.Statement, parent); break;
            case CheckedStatementSyntax or UnsafeStatementSyntax:
                RewriteAll(node.ChildNodes().OfType<BlockSyntax>(), parent);
                break;
            case LocalFunctionStatementSyntax: file.Search(node, facts); break;
            case EmptyStatementSyntax or LocalDeclarationStatementSyntax { IsConst: true }: break;
            case IfStatementSyntax branch: RewriteIf(branch, parent); break;
            case SwitchStatementSyntax choice: RewriteSwitch(choice, parent); break;
            case TryStatementSyntax attempt: RewriteTry(attempt, parent); break;
            case CommonForEachStatementSyntax loop: RewriteForEach(loop, parent); break;
            case WhileStatementSyntax loop:
                RewriteLoop(HeadOf(loop, loop.CloseParenToken), loop.Condition, loop.Statement, parent, [], []);
                break;
            case DoStatementSyntax loop:
                RewriteLoop(loop.Condition.Span, loop.Condition, loop.Statement, parent, [], []);
                break;
            case ForStatementSyntax loop:
                RewriteLoop(HeadOf(loop, loop.CloseParenToken), loop.Condition, loop.Statement, parent,
                    [loop.Declaration, .. loop.Initializers], loop.Incrementors);
                break;
            case UsingStatementSyntax or LockStatementSyntax or FixedStatementSyntax:
                SyntaxNode head = node.ChildNodes().First();
                StatementFacts opening =
                    Declare(TextSpan.FromBounds(node.SpanStart, head.Span.End), null, parent, head);
                Insert(node.SpanStart, Step(opening));
                RewriteInside(opening, head);
                RewriteArm(node.ChildNodes().OfType<StatementSyntax>().Single(), Wrote(opening), parent);
                break;
            case ReturnStatementSyntax { Expression: { } value } exit when ResultType is not null:
                RewriteGiving(node, value, parent, [exit.ReturnKeyword], Give("Return", "return"));
                break;
            case YieldStatementSyntax { Expression: { } value } yield:
                RewriteGiving(node, value, parent, [yield.YieldKeyword, yield.ReturnOrBreakKeyword],
                    $"{Give("Yield", "yield return")} {call}?.Resume();");
                break;
            default:
                string? kind = node switch
                {
                    ReturnStatementSyntax or YieldStatementSyntax => "return",
                    ThrowStatementSyntax => "throw",
                    BreakStatementSyntax or ContinueStatementSyntax or GotoStatementSyntax => "jump",
                    _ => KindOf((node as ExpressionStatementSyntax)?.Expression),
                };
                StatementFacts simple = Declare(node.Span, kind, parent, node is GotoStatementSyntax ? null : node);
                Insert(node.SpanStart, Step(simple) + (kind == "return" ? EndProbe() : ""));
                RewriteInside(simple, node);
                if (kind is null or "assert") Insert(node.Span.End, Wrote(simple));
                break;
        }
    }

    private void RewriteGiving(
        StatementSyntax node, ExpressionSyntax value, int parent, SyntaxToken[] keywords, string giving)
    {
        StatementFacts statement = Declare(node.Span, node is ReturnStatementSyntax ? "return" : null, parent, value);
        // A block around it would hide the variables that the value declares, so each held value has its own name.
        string name = $"{result}_{statement.Id}";
        Insert(node.SpanStart, Step(statement) + Hold(value).Replace(result, name));
        foreach (SyntaxToken keyword in keywords) file.Edits.Replace(unit, keyword.Span, "");
        RewriteInside(statement, value);
        Insert(node.Span.End, Wrote(statement) + giving.Replace(result, name));
    }

    private void RewriteIf(IfStatementSyntax node, int parent)
    {
        StatementFacts head = Declare(HeadOf(node, node.CloseParenToken), "branch", parent, node.Condition);
        Insert(node.SpanStart, Step(head));
        RewriteInside(head, node.Condition);
        RewriteArm(node.Statement, Wrote(head, node.Statement), head.Id);
        if (node.Else is { Statement: var other }) RewriteArm(other, Wrote(head, other), head.Id);
        else if (Wrote(head, node, isAfter: true) is [_, ..] wrote) Insert(node.Span.End, $" else {{ {wrote} }}");
    }

    private void RewriteSwitch(SwitchStatementSyntax node, int parent)
    {
        SyntaxNode[] heads = [node.Expression, .. node.Sections.SelectMany(section => section.Labels)];
        StatementFacts head =
            Declare(TextSpan.FromBounds(node.SpanStart, node.Expression.Span.End), "branch", parent, heads);
        Insert(node.SpanStart, Step(head));
        RewriteInside(head, heads);
        foreach (SwitchSectionSyntax section in node.Sections)
        {
            Insert(section.Statements[0].SpanStart, Wrote(head, section.Statements[0]));
            RewriteAll(section.Statements, head.Id);
        }
    }

    private void RewriteTry(TryStatementSyntax node, int parent)
    {
        Rewrite(node.Block, parent);
        foreach (CatchClauseSyntax clause in node.Catches)
        {
            StatementFacts head =
                Declare(HeadOf(clause, clause.Block.OpenBraceToken.GetPreviousToken()), "catch", parent);
            if (clause.Declaration is { } caught) head.Accesses.Declare(model.GetDeclaredSymbol(caught), true);
            file.Search(clause.Filter, facts);
            Insert(clause.Block.OpenBraceToken.Span.End, Step(head) + Wrote(head));
            Rewrite(clause.Block, head.Id);
        }
        if (node.Finally is { } last) Rewrite(last.Block, parent);
    }

    /// <summary>The step comes before the next item is asked for, so that an iterator's calls are the head's.</summary>
    private void RewriteForEach(CommonForEachStatementSyntax node, int parent)
    {
        StatementFacts head = Declare(
            HeadOf(node, node.CloseParenToken), "loop", parent, node.Expression,
                (node as ForEachVariableStatementSyntax)?.Variable);
        if (node is ForEachStatementSyntax simple) head.Accesses.Declare(model.GetDeclaredSymbol(simple), true);
        Insert(node.SpanStart, Step(head));
        RewriteInside(head, node.Expression);
        RewriteArm(node.Statement, Step(head, "Again") + Wrote(head, node.Statement), head.Id, Step(head));
    }

    private void RewriteLoop(
        TextSpan span, ExpressionSyntax? condition, StatementSyntax body, int parent, SyntaxNode?[] before,
            IEnumerable<SyntaxNode> between)
    {
        StatementFacts head = Declare(span, "loop", parent, [.. before, condition]);
        // What the increments read may have no value on the first pass.
        head.Accesses.Writes.AddRange(
            new Accesses(model, between).Writes.Select(write => write with { IsCertain = false }));
        bool isConstant = condition is null || model.GetConstantValue(condition).HasValue;
        if (before.Any(
            part => part?.DescendantNodesAndSelf().Any(inner => inner is InvocationExpressionSyntax) == true))
        {
            Insert(body.Parent!.SpanStart, Step(head));
        }
        // Of all ways to put a probe first, this one keeps what the compiler knows when the condition is true or false.
        if (!isConstant)
        {
            Insert(condition!.SpanStart, $"{Probes}.Never({Step(head).TrimEnd(' ', ';')}) ? throw null : (");
        }
        RewriteInside(head, [.. before, condition, .. between]);
        if (!isConstant) Insert(condition!.Span.End, ")");
        RewriteArm(body, (isConstant ? Step(head) : "") + Wrote(head, body), head.Id);
    }

    private void RewriteArm(StatementSyntax arm, string first, int parent, string last = "")
    {
        Insert(arm.SpanStart, "{ " + first);
        Rewrite(arm, parent);
        Insert(arm.Span.End, $" {last}}}");
    }

    /// <summary>Rewrites the statics and the functions that a statement's own expressions hold.</summary>
    private void RewriteInside(StatementFacts statement, params SyntaxNode?[] parts)
    {
        List<ExpressionSyntax> statics = statement.StaticRoots.ConvertAll(root => root.StaticNode!);
        foreach (ExpressionSyntax node in statics.Where(CanPassThrough))
        {
            Insert(node.SpanStart, $"{Probes}.Saw({call}, {statement.Id}, {statics.IndexOf(node)}, ");
            Insert(node.Span.End, ")");
        }
        foreach (SyntaxNode? part in parts) file.Search(part, facts);
    }

    /// <summary>Whether a copy of the value does as well as the variable, and the name is not needed.</summary>
    private bool CanPassThrough(ExpressionSyntax node)
    {
        SyntaxNode outer = node.AncestorsAndSelf().First(each => each.Parent is not ParenthesizedExpressionSyntax);
        return model.GetTypeInfo(node).Type is { IsReferenceType: true, TypeKind: not TypeKind.Dynamic }
                or { IsValueType: true, SpecialType: not (SpecialType.None or SpecialType.System_Nullable_T) }
                    or { TypeKind: TypeKind.Enum }
            && !AssemblyLocations.IsAssembly(model.GetTypeInfo(node).Type)
            && outer.Parent is not (RefExpressionSyntax or AnonymousObjectMemberDeclaratorSyntax
            or PostfixUnaryExpressionSyntax
                or ArgumentSyntax { RefKindKeyword.Text: not "" } or ArgumentSyntax { Parent: TupleExpressionSyntax }
                or PrefixUnaryExpressionSyntax { OperatorToken.Text: "++" or "--" })
            && (outer.Parent as AssignmentExpressionSyntax)?.Left != outer
            && !node.Ancestors().TakeWhile(each => each != declaration).Any(each => Code.IsQuoted(each, model));
    }

    private StatementFacts Declare(TextSpan span, string? kind, int parent, params SyntaxNode?[] heads)
    {
        var (first, last) = file.LinesOf(span);
        facts.Statements.Add(
            new StatementFacts(++file.Table.StatementCount, first, last, kind, parent, new Accesses(model, heads)));
        return facts.Statements[^1];
    }

    private string Step(StatementFacts statement, string probe = "At") =>
        $"{Probes}.{probe}(ref {call}, {statement.Id})?{string.Concat(statement.Roots.Select(Hand))}.Step(); ";

    /// <summary>
    /// A write that is not certain is told of only where the compiler knows that the variable has a value.
    /// </summary>
    private string Wrote(StatementFacts statement, StatementSyntax? place = null, bool isAfter = false)
    {
        if (statement.Writes is not [_, ..] writes) return "";
        ISymbol[]? assigned = null;
        return $" {call}?.After({statement.Id})?{string.Concat(writes.Select(write => IsReadable(write) ? Hand(write.Path) : ".Unknown()"))}.Wrote(); ";

        bool IsReadable(Write write)
        {
            if (write.IsCertain || write.Path.StaticNode is not null) return write.IsCertain;
            if (write.Path.Variable is not (ILocalSymbol or IParameterSymbol { RefKind: RefKind.Out })) return true;
            if (statement.Accesses.Reads.Exists(read => read.Root == write.Path.Root)) return true;
            if (place is null) return false;
            assigned ??= model.AnalyzeDataFlow(place) is { Succeeded: true } flow
                ? [.. isAfter ? flow.DefinitelyAssignedOnExit : flow.DefinitelyAssignedOnEntry]
                : [];
            return assigned.Contains(write.Path.Variable, SymbolEqualityComparer.Default);
        }
    }

    private string Hold(ExpressionSyntax value)
    {
        string modifier = method.RefKind switch { RefKind.None => "", RefKind.Ref => "ref ", _ => "ref readonly " };
        return $"{modifier}{Code.Declared(ResultType ?? model.Compilation.ObjectType, model, value.SpanStart)} {result} = ";
    }

    private string Give(string probe, string keyword)
    {
        bool isByRef = method.RefKind != RefKind.None;
        return $" {call}?{Hand(result, ResultType ?? model.Compilation.ObjectType, isByRef)}.{probe}(); {keyword} {(isByRef ? "ref " : "")}{result};";
    }

    private string Hand(ValuePath path) => Hand(path.Root, path.RootType, path.IsByRef);

    private string Hand(string code, ITypeSymbol type, bool isByRef) =>
        Code.IsSpan(type) ? $".Span({code})"
        : !Code.CanBox(type, model) || (isByRef && (!trustsReferences || type.TypeKind == TypeKind.Dynamic))
        ? ".Unknown()"
        : isByRef ? $".Ref({code})"
        : type.TypeKind == TypeKind.Dynamic ? $".Value((object){code})" : $".Value({code})";

    private static string? KindOf(ExpressionSyntax? expression) =>
        expression is InvocationExpressionSyntax invocation
        && invocation.Expression.DescendantTokens()
        .Any(token => token.Text.EndsWith("Assert") || token.Text.StartsWith("Should"))
            ? "assert"
            : null;

    private static TextSpan HeadOf(SyntaxNode node, SyntaxToken last) =>
        TextSpan.FromBounds(node.SpanStart, last.Span.End);

    private void Insert(int position, string text) => file.Edits.Insert(unit, position, text);
}
