using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Engine.Expressions;

/// <summary>
/// Interprets a C# expression in a frame. Types are those at run time, so no cast is needed to reach a member.
/// </summary>
internal sealed class Evaluator(NameScope scope)
{
    private readonly Members members = scope.Members;
    private readonly Operators operators = new(scope.Invoker);

    /// <summary>The parameters of the lambdas being applied, and the variables of patterns.</summary>
    private Dictionary<string, Value> bound = [];

    /// <summary>The left side of the innermost `?.`.</summary>
    private Value? conditionalReceiver;

    /// <summary>The parts that ran the program's code in a strict try. A further try must not run them again.</summary>
    public Dictionary<SyntaxNode, Value> Results { get; } = [];

    public bool HasStored { get; private set; }

    public Value Evaluate(ExpressionSyntax expression)
    {
        try
        {
            Value value = Visit(expression);
            // A query runs now, within the deadline.
            (value as Sequence)?.ToList();
            return value;
        }
        catch (ArithmeticException error)
        {
            throw new EvaluationFailure($"threw {error.GetType().FullName}: {error.Message}");
        }
        catch (InvalidOperationException error) when (error.InnerException is DebuggerException failure)
        {
            // Sorting wraps what its comparison throws.
            throw failure;
        }
    }

    private Value Visit(ExpressionSyntax node) => Once(node, () => Compute(node))!;

    private Value? Once(ExpressionSyntax node, Func<Value?> compute)
    {
        if (Results.TryGetValue(node, out Value? known)) return known;
        int calls = scope.Invoker.Calls;
        Value? value = compute();
        if (value is not null && scope.Invoker.IsStrict && scope.Invoker.Calls > calls) Results[node] = value;
        return value;
    }

    private Value Compute(ExpressionSyntax node) => node switch
    {
        ParenthesizedExpressionSyntax parenthesized => Visit(parenthesized.Expression),
        LiteralExpressionSyntax literal when !literal.IsKind(SyntaxKind.DefaultLiteralExpression) =>
            new Constant(literal.Token.Value) { IsLiteral = true },
        InterpolatedStringExpressionSyntax text => new Constant(string.Concat(text.Contents.Select(Interpolate))),
        ThisExpressionSyntax => scope.Variable("this") ?? throw NameScope.Unknown("this"),
        IdentifierNameSyntax name => FindName(name) ?? throw NameScope.Unknown(NameOf(name)),
        TypeSyntax type => new StaticMembers(RequireType(type)),
        MemberAccessExpressionSyntax access =>
            FindDotted(access)
                ?? throw NameScope.Unknown(
                    access.GetFirstToken().Text.Replace(Parser.ExceptionAlias, NameScope.ExceptionName)),
        MemberBindingExpressionSyntax binding => members.Get(conditionalReceiver!, NameOf(binding.Name)),
        ConditionalAccessExpressionSyntax access => UnlessNull(Visit(access.Expression), access.WhenNotNull),
        ElementAccessExpressionSyntax access => Item(Visit(access.Expression), access.ArgumentList),
        ElementBindingExpressionSyntax binding => Item(conditionalReceiver!, binding.ArgumentList),
        InvocationExpressionSyntax call => Invoke(call),
        ObjectCreationExpressionSyntax { Initializer: null } creation =>
            members.Construct(RequireType(creation.Type), Arguments(creation.ArgumentList)),
        SimpleLambdaExpressionSyntax { ExpressionBody: { } body } lambda => Close(lambda.Parameter, body),
        ParenthesizedLambdaExpressionSyntax { ExpressionBody: { } body, ParameterList.Parameters: [var parameter] } =>
            Close(parameter, body),
        CastExpressionSyntax cast => operators.Cast(Visit(cast.Expression), RequireType(cast.Type)),
        ConditionalExpressionSyntax choice => Visit(IsTrue(choice.Condition) ? choice.WhenTrue : choice.WhenFalse),
        IsPatternExpressionSyntax test => new Constant(Matches(Visit(test.Expression), test.Pattern)),
        BinaryExpressionSyntax binary => Binary(binary),
        AssignmentExpressionSyntax assignment => Assignment(assignment),
        PrefixUnaryExpressionSyntax { OperatorToken.Text: "++" or "--" } change =>
            Increment(change.Operand, change.OperatorToken.Text, givesOld: false),
        PrefixUnaryExpressionSyntax unary => operators.Unary(unary.OperatorToken.Text, Visit(unary.Operand)),
        PostfixUnaryExpressionSyntax { OperatorToken.Text: "!" } notNull => Visit(notNull.Operand),
        PostfixUnaryExpressionSyntax change => Increment(change.Operand, change.OperatorToken.Text, givesOld: true),
        _ => throw Unsupported(node),
    };

    private static DebuggerException Unsupported(SyntaxNode node) =>
        new($"The debugger cannot evaluate `{node}` ({node.Kind()})");

    private static string NameOf(SimpleNameSyntax name) =>
        name.Identifier.ValueText == Parser.ExceptionAlias ? NameScope.ExceptionName : name.Identifier.ValueText;

    private bool IsTrue(ExpressionSyntax node) => Operators.IsTrue(Visit(node));

    private Value? FindName(IdentifierNameSyntax name) =>
        bound.GetValueOrDefault(NameOf(name))
            ?? scope.Find(NameOf(name))
            ?? (FindType(name) is { } type ? new StaticMembers(type) : null);

    /// <summary>Null if the dotted name leads to nothing, as the start of a namespace does.</summary>
    private Value? FindDotted(MemberAccessExpressionSyntax access)
    {
        Value? owner = access.Expression switch
        {
            IdentifierNameSyntax name => FindName(name),
            MemberAccessExpressionSyntax inner => Once(inner, () => FindDotted(inner)),
            var other => Visit(other),
        };
        if (owner is null) return FindType(access) is { } type ? new StaticMembers(type) : null;
        return members.Get(owner, NameOf(access.Name));
    }

    private TargetType RequireType(ExpressionSyntax name) =>
        FindType(name) ?? throw new DebuggerException($"The program has loaded no type {name}");

    private TargetType? FindType(ExpressionSyntax name, string prefix = "") => name switch
    {
        PredefinedTypeSyntax keyword
            when TypeDisplay.Keywords.FirstOrDefault(each => each.Value == keyword.Keyword.Text).Key is { } core =>
            scope.Invoker.Debuggee.Types.Core(core),
        NullableTypeSyntax nullable =>
            RequireType(nullable.ElementType) is { IsValueType: true } inner
                ? scope.FindType("System.Nullable`1", [inner])
                : RequireType(nullable.ElementType),
        IdentifierNameSyntax simple => scope.FindType(prefix + NameOf(simple), []),
        GenericNameSyntax generic =>
            scope.FindType(
                $"{prefix}{NameOf(generic)}`{generic.Arity}",
                [.. generic.TypeArgumentList.Arguments.Select(RequireType)]),
        QualifiedNameSyntax qualified => FindType(qualified.Right, $"{qualified.Left}."),
        MemberAccessExpressionSyntax dotted => FindType(dotted.Name, $"{dotted.Expression}."),
        _ => null,
    };

    private Value UnlessNull(Value receiver, ExpressionSyntax rest)
    {
        if (Operators.IsNull(receiver)) return Constant.Null;
        Value? outer = conditionalReceiver;
        conditionalReceiver = receiver.Read();
        Value result = Visit(rest);
        conditionalReceiver = outer;
        return result;
    }

    private List<Value> Arguments(BaseArgumentListSyntax? list) =>
        [
            .. list?.Arguments.Select(argument =>
                argument.NameColon is null && argument.RefKindKeyword.IsKind(SyntaxKind.None)
                    ? Operand(argument.Expression)
                    : throw Unsupported(argument))
                ?? []
        ];

    /// <summary>Read at once, since what follows may change it, unless that would lose its declared type.</summary>
    private Value Operand(ExpressionSyntax node) =>
        Visit(node) is var value && value is Remote { IsExact: false } ? value : value.Read();

    private Value Item(Value owner, BracketedArgumentListSyntax list)
    {
        if (list.Arguments is not [{ Expression: RangeExpressionSyntax range }])
        {
            return members.GetItem(owner, Indexes(owner, list));
        }
        Value start = range.LeftOperand is { } from ? Index(owner, from) : new Constant(0);
        Value length = operators.Binary("-", range.RightOperand is { } to ? Index(owner, to) : LengthOf(owner), start);
        if (owner.TypeText == "string") return members.Call(owner, nameof(string.Substring), [start, length]);
        return CallOn(CallOn(owner, "Skip", [start]), "Take", [length]);
    }

    private List<Value> Indexes(Value owner, BracketedArgumentListSyntax list) =>
        [.. list.Arguments.Select(argument => Index(owner, argument.Expression))];

    private Value Index(Value owner, ExpressionSyntax index) =>
        index is PrefixUnaryExpressionSyntax { OperatorToken.Text: "^" } fromEnd
            ? operators.Binary("-", LengthOf(owner), Visit(fromEnd.Operand))
            : Visit(index).Read();

    private Value LengthOf(Value owner) => members.Find(owner, "Length") ?? members.Get(owner, "Count");

    private Value Invoke(InvocationExpressionSyntax call) => call.Expression switch
    {
        IdentifierNameSyntax name => scope.Call(NameOf(name), Arguments(call.ArgumentList)),
        MemberAccessExpressionSyntax { Name: IdentifierNameSyntax name } access =>
            CallOn(Visit(access.Expression), NameOf(name), Arguments(call.ArgumentList)),
        MemberBindingExpressionSyntax { Name: IdentifierNameSyntax name } =>
            CallOn(conditionalReceiver!, NameOf(name), Arguments(call.ArgumentList)),
        _ => throw Unsupported(call),
    };

    private Value CallOn(Value owner, string name, List<Value> arguments) =>
        members.TryCall(owner, name, arguments)
            ?? new Queries(scope.Invoker).TryRun(owner, name, arguments)
            ?? members.Call(owner, name, arguments);

    private Lambda Close(ParameterSyntax parameter, ExpressionSyntax body)
    {
        Dictionary<string, Value> captured = bound;
        return new Lambda(argument =>
        {
            Dictionary<string, Value> outer = bound;
            bound = new Dictionary<string, Value>(captured) { [parameter.Identifier.ValueText] = argument };
            Value result = Visit(body);
            bound = outer;
            return result;
        });
    }

    private string Interpolate(InterpolatedStringContentSyntax part)
    {
        if (part is not InterpolationSyntax hole)
        {
            return ((InterpolatedStringTextSyntax)part).TextToken.ValueText.Replace("{{", "{").Replace("}}", "}");
        }
        Value value = Visit(hole.Expression);
        if (hole.FormatClause is { } format && !Operators.IsNull(value))
        {
            value = members.Call(value, nameof(ToString), [new Constant(format.FormatStringToken.ValueText)]);
        }
        int width =
            hole.AlignmentClause is { } alignment && Visit(alignment.Value).Read() is Constant { Data: int given }
            ? given
            : 0;
        string text = scope.Invoker.ToText(value);
        return width < 0 ? text.PadRight(-width) : text.PadLeft(width);
    }

    private Value Binary(BinaryExpressionSyntax binary)
    {
        Value left = Operand(binary.Left);
        return binary.OperatorToken.Text switch
        {
            "&&" => new Constant(Operators.IsTrue(left) && IsTrue(binary.Right)),
            "||" => new Constant(Operators.IsTrue(left) || IsTrue(binary.Right)),
            "??" => Operators.IsNull(left) ? Visit(binary.Right) : left,
            "is" => new Constant(MatchesName(left, binary.Right)),
            "as" when RequireType(binary.Right) is var type =>
                operators.IsOfType(left, type.IsNullable ? type.Arguments[0] : type) ? operators.Cast(left, type)
                    : Constant.Null,
            var sign => operators.Binary(sign, left, Visit(binary.Right)),
        };
    }

    private bool Matches(Value value, PatternSyntax pattern) => pattern switch
    {
        ParenthesizedPatternSyntax parenthesized => Matches(value, parenthesized.Pattern),
        UnaryPatternSyntax not => !Matches(value, not.Pattern),
        BinaryPatternSyntax { OperatorToken.Text: "and" } both =>
            Matches(value, both.Left) && Matches(value, both.Right),
        BinaryPatternSyntax either => Matches(value, either.Left) || Matches(value, either.Right),
        RelationalPatternSyntax relation =>
            Operators.IsTrue(operators.Binary(relation.OperatorToken.Text, value, Visit(relation.Expression))),
        ConstantPatternSyntax constant => MatchesName(value, constant.Expression),
        TypePatternSyntax type => operators.IsOfType(value, RequireType(type.Type)),
        DeclarationPatternSyntax declaration =>
            operators.IsOfType(value, RequireType(declaration.Type)) && Bind(declaration.Designation, value),
        _ => throw Unsupported(pattern),
    };

    /// <summary>The parser cannot tell a type from a constant, such as an enum's member.</summary>
    private bool MatchesName(Value value, ExpressionSyntax name) => FindType(name) is { } type
        ? operators.IsOfType(value, type)
        : operators.AreEqual(value, Visit(name is QualifiedNameSyntax ? Parser.Parse(name.ToString()) : name));

    private bool Bind(VariableDesignationSyntax designation, Value value)
    {
        if (designation is SingleVariableDesignationSyntax variable) bound[variable.Identifier.ValueText] = value;
        return true;
    }

    private Value Assignment(AssignmentExpressionSyntax assignment) =>
        Store(assignment.Left, old => assignment.OperatorToken.Text[..^1] switch
        {
            "" => Visit(assignment.Right),
            "??" => Operators.IsNull(old()) ? Visit(assignment.Right) : old(),
            var sign => operators.Binary(sign, old().Read(), Visit(assignment.Right)),
        });

    private Value Increment(ExpressionSyntax target, string sign, bool givesOld)
    {
        Value before = Constant.Null;
        Value after = Store(
            target, old => operators.Binary(sign[..1], before = old().Read(), new Constant(1) { IsLiteral = true }));
        return givesOld ? before : after;
    }

    /// <summary>Stores what `compute` makes of the old value, and gives what is there afterwards.</summary>
    private Value Store(ExpressionSyntax target, Func<Func<Value>, Value> compute)
    {
        switch (target)
        {
            case IdentifierNameSyntax name:
                scope.Set(NameOf(name), compute(() => Compute(name)));
                HasStored = true;
                return Compute(name);
            case MemberAccessExpressionSyntax { Name: var member } access:
                Value owner = Visit(access.Expression);
                Value ReadMember() => members.Get(owner, NameOf(member));
                return (HasStored = members.TrySet(owner, NameOf(member), compute(ReadMember)))
                    ? ReadMember()
                    : throw members.Missing(owner, NameOf(member));
            case ElementAccessExpressionSyntax access:
                Value collection = Visit(access.Expression);
                List<Value> indexes = Indexes(collection, access.ArgumentList);
                members.SetItem(collection, indexes, compute(() => members.GetItem(collection, indexes)));
                HasStored = true;
                scope.Invoker.IsStrict = false;
                return members.GetItem(collection, indexes);
            default:
                throw new DebuggerException(
                    $"`{target}` is no variable, member or element, so nothing can be assigned to it");
        }
    }
}
