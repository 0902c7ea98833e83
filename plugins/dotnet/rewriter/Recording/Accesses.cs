using System.Text.RegularExpressions;

namespace Rewriter.Recording;

/// <param name="IsCertain">It has happened whenever the statement ends, however its conditions went.</param>
internal sealed record Write(ValuePath Path, bool IsCertain, bool IsChange);

/// <summary>What a simple statement, or the head of a compound one, reads, assigns and changes.</summary>
internal sealed class Accesses
{
    private static readonly Regex Mutator = new(
        "^(Try)?(Add|Append|Clear|Dequeue|Enqueue|ExceptWith|Fill|GetOrAdd|Insert|IntersectWith|Pop|Push|Remove|Set|Sort|UnionWith|Update)");

    private readonly SemanticModel model;
    private readonly HashSet<ISymbol> assigned = new(SymbolEqualityComparer.Default);
    private SyntaxNode? head;

    public Accesses(SemanticModel model, IEnumerable<SyntaxNode?> heads)
    {
        this.model = model;
        foreach (SyntaxNode? each in heads) Visit(head = each);
    }

    public List<ValuePath> Reads { get; } = [];

    /// <summary>The objects whose fields are read or assigned.</summary>
    public List<ValuePath> Owners { get; } = [];

    public List<Write> Writes { get; } = [];

    /// <summary>It hands out a function, which may run after the statement has ended.</summary>
    public bool Schedules { get; private set; }

    public void Declare(ISymbol? variable, bool isCertain)
    {
        if (variable is not ILocalSymbol { IsConst: false }) return;
        assigned.Add(variable);
        Writes.Add(new Write(ValuePath.OfVariable(variable), isCertain, false));
    }

    /// <summary>In the order of evaluation, since a variable has no value before it is first assigned.</summary>
    private void Visit(SyntaxNode? node)
    {
        switch (node)
        {
            case null or BaseExpressionColonSyntax or NameEqualsSyntax or TypeOfExpressionSyntax:
            case InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } }:
                return;
            case AnonymousFunctionExpressionSyntax:
                Schedules = true;
                return;
            case QueryExpressionSyntax query:
                Visit(query.FromClause.Expression);
                return;
            case AssignmentExpressionSyntax assignment:
                bool setsMember = assignment.Parent?.Kind() is SyntaxKind.ObjectInitializerExpression
                    or SyntaxKind.WithInitializerExpression;
                if (!setsMember)
                {
                    VisitTarget(assignment.Left, isRead: !assignment.IsKind(SyntaxKind.SimpleAssignmentExpression));
                }
                Visit(assignment.Right);
                if (!setsMember) Assign(assignment.Left);
                return;
            case ExpressionSyntax
                when node.Kind() is SyntaxKind.PreIncrementExpression or SyntaxKind.PreDecrementExpression
                or SyntaxKind.PostIncrementExpression or SyntaxKind.PostDecrementExpression:
            case ArgumentSyntax { RefKindKeyword.Text: "ref" or "out" }:
                ExpressionSyntax target = node.ChildNodes().OfType<ExpressionSyntax>().Single();
                VisitTarget(target, isRead: node is not ArgumentSyntax { RefKindKeyword.Text: "out" });
                Assign(target);
                return;
            case PrefixUnaryExpressionSyntax when node.IsKind(SyntaxKind.AddressOfExpression):
                return;
            case VariableDeclaratorSyntax { Initializer: { } initializer }:
                Visit(initializer);
                Declare(model.GetDeclaredSymbol(node), true);
                return;
            case SingleVariableDesignationSyntax when IsInArm(node):
                assigned.Add(model.GetDeclaredSymbol(node)!);
                return;
            case SingleVariableDesignationSyntax:
                Declare(model.GetDeclaredSymbol(node), !IsConditional(node));
                return;
            case ExpressionSyntax expression when ValuePath.Of(expression, model) is { } path:
                Read(path, Reads);
                return;
            case MemberAccessExpressionSyntax or SimpleNameSyntax or MemberBindingExpressionSyntax:
                Schedules |= node.Parent is ArgumentSyntax && model.GetSymbolInfo(node).Symbol is IMethodSymbol;
                Visit((node as MemberAccessExpressionSyntax)?.Expression);
                return;
            case InvocationExpressionSyntax call:
                NoteChanges(call);
                break;
        }
        foreach (SyntaxNode child in node.ChildNodes()) Visit(child);
    }

    private void VisitTarget(ExpressionSyntax target, bool isRead)
    {
        if (target is TupleExpressionSyntax tuple)
        {
            foreach (ArgumentSyntax part in tuple.Arguments) VisitTarget(part.Expression, false);
        }
        else if (isRead || ValuePath.Of(target, model) is not { } path) Visit(target);
        else if (path.Owner is { } owner) Read(owner, Owners);
    }

    private void Assign(ExpressionSyntax target)
    {
        if (target is TupleExpressionSyntax tuple)
        {
            foreach (ArgumentSyntax part in tuple.Arguments) Assign(part.Expression);
        }
        else if (ValuePath.Of(target, model) is { } path)
        {
            if (path is { Variable: { } variable, Fields: [] }) assigned.Add(variable);
            if (!IsInArm(target)) Writes.Add(new Write(path, !IsConditional(target), false));
        }
        // A setter of the user's is a call, which tells of its own writes.
        else if (model.GetSymbolInfo(target)
            .Symbol is not IPropertySymbol { DeclaringSyntaxReferences: [_, ..], IsAbstract: false })
        {
            ExpressionSyntax? holder = target;
            while (holder is not null && ValuePath.Of(holder, model) is null)
            {
                holder = (holder as ElementAccessExpressionSyntax)?.Expression
                    ?? (holder as MemberAccessExpressionSyntax)?.Expression;
            }
            Change(holder);
        }
    }

    /// <summary>
    /// The runtime sees other changes by comparing a container's previews, which it cannot do for a copy.
    /// </summary>
    private void NoteChanges(InvocationExpressionSyntax call)
    {
        if (model.GetSymbolInfo(call).Symbol is not IMethodSymbol method) return;
        foreach (ArgumentSyntax argument in call.ArgumentList.Arguments)
        {
            if (model.GetTypeInfo(argument.Expression).ConvertedType?.Name == "Span") Change(argument.Expression);
        }
        if (call.Expression is not MemberAccessExpressionSyntax access || method.IsStatic) return;
        string space = method.ContainingNamespace?.ToDisplayString() ?? "";
        bool isChanged = space.Split('.')[0] == "System"
            ? Mutator.IsMatch(method.Name) && !space.EndsWith("Immutable")
                && method.ContainingType is { IsValueType: false, SpecialType: not SpecialType.System_String }
                or { Name: "Span" }
            : method is { IsReadOnly: false, ContainingType: { IsValueType: true, IsReadOnly: false } };
        if (isChanged) Change(access.Expression);
    }

    private void Change(ExpressionSyntax? holder)
    {
        if (holder is null || IsInArm(holder) || ValuePath.Of(holder, model) is not { } path) return;
        bool hasValue = path.StaticNode is null && (path.Variable is null || !assigned.Contains(path.Variable));
        Writes.Add(new Write(path, hasValue || !IsConditional(holder), true));
    }

    private void Read(ValuePath path, List<ValuePath> list)
    {
        if (path.Variable is not null && assigned.Contains(path.Variable)) return;
        if (!list.Exists(known => known.Name == path.Name)) list.Add(path);
        if (list == Reads && path.Owner is { } owner) Read(owner, Owners);
    }

    private IEnumerable<SyntaxNode> Around(SyntaxNode node) =>
        node.AncestorsAndSelf().TakeWhile(each => each != head?.Parent);

    private bool IsInArm(SyntaxNode node) => Around(node).Any(each => each is SwitchExpressionArmSyntax);

    private bool IsConditional(SyntaxNode node) => Around(node).Any(each =>
        each is PatternSyntax or ConditionalExpressionSyntax or ConditionalAccessExpressionSyntax or SwitchLabelSyntax
        || each.Kind() is SyntaxKind.LogicalAndExpression or SyntaxKind.LogicalOrExpression
        or SyntaxKind.CoalesceExpression
        || (each.Parent is AssignmentExpressionSyntax { OperatorToken.Text: "??=" } assignment
        && assignment.Right == each));
}
