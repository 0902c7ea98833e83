using Engine.Expressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Engine.Compiling;

/// <summary>
/// Rewrites an expression so that it means in a class of its own what it would on the paused line: members get their
/// receiver, local functions their closures, and the variables that it names become inputs.
/// </summary>
/// <param name="results">The parts that have run already.</param>
/// <param name="prefersStatic">For a name that has both static and instance methods.</param>
internal sealed class Binding(
    NameScope scope, CSharpCompilation compilation, Dictionary<SyntaxNode, Value> results, bool prefersStatic)
{
    public const string This = "__this";

    private static readonly TypeName Object = new("System.Object");

    public List<Input> Inputs { get; } = [];

    /// <summary>Why a name is missing, should the compiler not find it.</summary>
    public string? Dropped { get; private set; }

    public string Write(SyntaxNode node)
    {
        string text = Rewrite(node);
        if (results.TryGetValue(node, out Value? result) && !Evaluation.IsInChain(node))
        {
            // The result gets the type of its code, which does not run again.
            string input = Use(new Input($"__result{node.SpanStart}_{node.Span.End}", result, Object, IsCopy: true));
            text = $" {Scaffold.Support}.Cast(false ? {text} : default, {input}) ";
        }
        // There a colon would begin the format.
        return node is ExpressionSyntax { Parent: InterpolationSyntax } ? $"({text})" : text;
    }

    private string Rewrite(SyntaxNode node) => node switch
    {
        ThisExpressionSyntax => $" {Self("this")} ",
        BaseExpressionSyntax => $" {Base(node.Parent)} ",
        SimpleNameSyntax name when IsFree(name) => $" {Resolve(name)} ",
        // The keyword of C# 14, for which older compilers have no class.
        ExpressionSyntax when node.Kind().ToString() == "FieldExpression" && scope.Variable("field") is { } field =>
            $" {Use(Input.Of("field", field, scope))} ",
        InvocationExpressionSyntax { Expression: SimpleNameSyntax name } call
            when IsFree(name) && scope.LocalFunction(name.Identifier.ValueText) is { } function =>
            CallOf(function, name, call.ArgumentList.Arguments.Select(Write)),
        AwaitExpressionSyntax wait when !wait.Ancestors().Any(each => each is AnonymousFunctionExpressionSyntax) =>
            $" ({Write(wait.Expression)}).GetAwaiter().GetResult() ",
        _ => WriteParts(node),
    };

    private string WriteParts(SyntaxNode node) => string.Concat(
        node.ChildNodesAndTokens().Select(part => part.IsToken ? part.ToFullString() : Write(part.AsNode()!)));

    /// <summary>False for the name of a member or an argument, and for one that the expression declares.</summary>
    private static bool IsFree(SimpleNameSyntax name) => name.Parent switch
    {
        MemberAccessExpressionSyntax access when access.Name == name => false,
        QualifiedNameSyntax qualified when qualified.Right == name => false,
        MemberBindingExpressionSyntax or AliasQualifiedNameSyntax or NameEqualsSyntax => false,
        AssignmentExpressionSyntax { Parent: InitializerExpressionSyntax list } assignment when assignment.Left == name
            && list.Kind() is SyntaxKind.ObjectInitializerExpression or SyntaxKind.WithInitializerExpression => false,
        _ => !name.Ancestors().Any(outer => outer is BaseExpressionColonSyntax
            || Declarations(outer).Any(token => token.ValueText == name.Identifier.ValueText)),
    };

    /// <summary>The variables whose scope is that node.</summary>
    private static IEnumerable<SyntaxToken> Declarations(SyntaxNode outer) =>
        outer is not (AnonymousFunctionExpressionSyntax or QueryExpressionSyntax) && outer.Parent is not null ? [] :
        from node in outer.DescendantNodes(inner =>
            inner == outer || inner is not (AnonymousFunctionExpressionSyntax or QueryExpressionSyntax))
        where node is ParameterSyntax or SingleVariableDesignationSyntax or VariableDeclaratorSyntax
            or QueryClauseSyntax
            or QueryContinuationSyntax or JoinIntoClauseSyntax or ForEachStatementSyntax or CatchDeclarationSyntax
        from token in node.ChildTokens()
        where token.IsKind(SyntaxKind.IdentifierToken)
        select token;

    private string Resolve(SimpleNameSyntax syntax)
    {
        string name = syntax.Identifier.ValueText, written = WriteParts(syntax);
        // The parser takes the constant in `x is Limit` for a type.
        bool isType = SyntaxFacts.IsInNamespaceOrTypeContext(syntax);
        if (!isType && scope.LocalFunction(name) is { } function)
        {
            if (IsInNameof(syntax)) return Use(new Input(name, Constant.Null, Object, IsCopy: true));
            string[] names = [.. ParametersOf(function).Where(each => !IsClosure(each)).Select((_, at) => $"__{at}")];
            return names.Length == ParametersOf(function).Length
                ? CalleeOf(function, syntax)
                : $"(({string.Join(", ", names)}) => {CallOf(function, syntax, names)})";
        }
        string own = name == Parser.ExceptionAlias ? NameScope.ExceptionName : name;
        if (syntax is IdentifierNameSyntax && (isType ? scope.ConstantNamed(own) : scope.Variable(own)) is { } value)
        {
            return Use(Input.Of(name, value, scope));
        }
        if (Array.Exists(scope.Frame.TypeParameters, parameter => parameter.Alias == name)) return written;

        foreach (TargetType type in scope.Types())
        {
            List<ISymbol> members =
            [
                .. MembersOf(type, name)
                    .Where(member => member is ITypeSymbol or IFieldSymbol { IsConst: true } || !isType),
            ];
            if (syntax.Parent is InvocationExpressionSyntax call && members.Exists(member => member is IMethodSymbol)
                && members.FindAll(member => Takes(member, call.ArgumentList.Arguments.Count)) is [_, ..] suited)
            {
                members = suited;
            }
            if (members.Count == 0 && !isType && NameScope.FieldOf(type, $"<{name}>P") is { } parameter)
            {
                Self(name);
                return Use(Input.Of(name, ((Remote)scope.Variable("this")!).Field(parameter), scope));
            }
            if (members.Count == 0 && !isType && scope.Frame.Method!.Name != ".ctor"
                && HasConstructorParameter(type, name))
            {
                Dropped ??= $"{name} is a parameter of the constructor, which the object does not keep";
            }
            if (members.Count == 0) continue;
            if (MeansItsType(syntax, members[0])) return written;
            bool isStatic = members.TrueForAll(IsStatic) || IsInNameof(syntax) && scope.Variable("this") is null
                || members.Exists(IsStatic) && (prefersStatic || scope.Variable("this") is null);
            return $"{(isStatic ? Spelling.Of(scope.Frame.NameOf(type)) : Self(name))}.{written}";
        }
        return FileType(name) is { } local ? Spelling.Of(new TypeName(local)) : written;

        static bool IsStatic(ISymbol member) => member.IsStatic || member is ITypeSymbol;
    }

    /// <summary>The full name of a `file` type of the paused file.</summary>
    private string? FileType(string name)
    {
        if (scope.Frame.Method is not { VisiblePoints: [var point, ..], Module: var module }) return null;
        string start = $"<{Path.GetFileNameWithoutExtension(module.PathOf(point.Document))}>";
        return module.FileTypes.FirstOrDefault(type => type.Contains(start) && GeneratedNames.Type(type) == name);
    }

    private IEnumerable<ISymbol> MembersOf(TargetType type, string name)
    {
        INamedTypeSymbol? symbol = compilation.SourceModule.ReferencedAssemblySymbols
            .FirstOrDefault(assembly => assembly.Name == type.Module!.AssemblyName)
            ?.GetTypeByMetadataName(Spelling.Mask(type.ReflectionName));
        for (; symbol is not null; symbol = symbol.BaseType)
        {
            foreach (ISymbol member in symbol.GetMembers(name))
            {
                if (member.DeclaredAccessibility == Accessibility.Public) yield return member;
            }
        }
    }

    private bool HasConstructorParameter(TargetType type, string name) =>
        MembersOf(type, ".ctor").OfType<IMethodSymbol>()
            .Any(each => each.Parameters.Any(parameter => parameter.Name == name));

    private static bool Takes(ISymbol member, int count) => member is IMethodSymbol { Parameters: var parameters }
        && parameters.Count(each => !each.IsOptional && !each.IsParams) <= count
        && (count <= parameters.Length || parameters is [.., { IsParams: true }]);

    /// <summary>With a property `Color Color`, the name in `Color.Red` is the type.</summary>
    private static bool MeansItsType(SimpleNameSyntax syntax, ISymbol member) =>
        ((member as IPropertySymbol)?.Type ?? (member as IFieldSymbol)?.Type) is { } type && type.Name == member.Name
        && syntax.Parent is MemberAccessExpressionSyntax access
        && type.GetMembers(access.Name.Identifier.ValueText) is [_, ..] found
        && found.All(each => each.IsStatic || each is ITypeSymbol);

    private static bool IsInNameof(SyntaxNode node) => node.Ancestors().Any(outer =>
        outer is InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } });

    private string Self(string needer) => scope.Variable("this") is { } self
        ? Use(Input.Of(This, self, scope))
        : throw new EvaluationFailure(
            $"{needer} needs an instance, and this code is static or has not captured `this`");

    /// <summary>Only a class's own code can skip an override.</summary>
    private string Base(SyntaxNode? access)
    {
        string self = Self("base");
        string name = (access as MemberAccessExpressionSyntax)?.Name.Identifier.ValueText ?? "Item";
        TargetType own = scope.Types().First();
        IEnumerable<Callable> skipped = ((Remote)scope.Variable("this")!).Type.Lineage.SkipLast(own.Lineage.Count - 1)
            .SelectMany(type => type.Declared.Methods(name).Concat(type.Declared.Methods($"get_{name}")));
        if (skipped.Any(each => each.Method.IsOverride))
        {
            throw new EvaluationFailure($"{name} is overridden, and a debugger's call always reaches the override")
            {
                Advice = "Step into the program's own call."
            };
        }
        TypeName declared =
            Signatures.Decode(own.Module!.Metadata, own.Definition.BaseType, scope.Frame.TypeParameters);
        return $"(({Spelling.Of(declared)}){self})";
    }

    private static TypeName[] ParametersOf(Method function) =>
        [.. function.Definition.DecodeSignature(Signatures.ForVariables(0), []).ParameterTypes];

    private static bool IsClosure(TypeName type) => type.FullName.Contains("<>c__", StringComparison.Ordinal);

    /// <summary>A local function takes what it captures as last arguments, or is a method of its closure.</summary>
    private string CallOf(Method function, SimpleNameSyntax name, IEnumerable<string> arguments)
    {
        IEnumerable<string> closures =
            ParametersOf(function).Where(IsClosure).Select(type => $"ref {Closure(type.FullName, name)}");
        return $" {CalleeOf(function, name)}({string.Join(", ", arguments.Concat(closures))}) ";
    }

    private string CalleeOf(Method function, SimpleNameSyntax name)
    {
        TargetType own = scope.Types().First();
        string declaring = function.Module.Metadata.FullName(function.Definition.GetDeclaringType());
        string receiver = declaring != own.FullName ? Closure(declaring, name)
            : function.IsStatic ? Spelling.Of(scope.Frame.NameOf(own))
            : Self(name.Identifier.Text);
        string typeArguments = name is GenericNameSyntax generic ? Write(generic.TypeArgumentList) : "";
        return $"{receiver}.{Spelling.Of(function.Name)}{typeArguments}";
    }

    private string Closure(string type, SimpleNameSyntax function)
    {
        List<Remote> closures = scope.Frame.Closures();
        return closures.FindIndex(closure => closure.Type.FullName == type) is >= 0 and var index
            ? Use(Input.Of($"__closure{index}", closures[index], scope))
            : throw new EvaluationFailure($"{function} captures variables that this frame does not have")
            {
                Advice = "Evaluate it in the frame of the method that declares it."
            };
    }

    private string Use(Input input)
    {
        if (!Inputs.Exists(known => known.Name == input.Name)) Inputs.Add(input);
        return Spelling.Of(input.Name);
    }
}
