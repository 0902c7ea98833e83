using Engine.Expressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Engine.Compiling;

/// <summary>An expression as an assembly, or the compiler's errors.</summary>
internal sealed class Snippet
{
    private readonly string[] errorIds;
    private readonly string?[] elementNames;
    /// <summary>The expression's type, where the assembly returns a value of another.</summary>
    private readonly string? label;
    private readonly bool isPointer;

    public Snippet(CSharpCompilation basis, CSharpParseOptions options, string start, string expression, string end)
    {
        SyntaxTree draft = Spelling.Parse($"{start}var __value = {expression}\n;{end}", options);
        ExpressionSyntax node = draft.GetRoot().DescendantNodes().OfType<VariableDeclaratorSyntax>()
            .First(each => each.Identifier.Text == "__value").Initializer!.Value;
        while (node is ParenthesizedExpressionSyntax inner) node = inner.Expression;
        ITypeSymbol? type = basis.AddSyntaxTrees(draft).GetSemanticModel(draft).GetTypeInfo(node).Type;
        string? name = type?.ToDisplayString(SymbolDisplayFormat.MinimallyQualifiedFormat);
        isPointer = type is IPointerTypeSymbol;
        elementNames = [.. ElementNamesOf(type)];
        (string statement, label) = type switch
        {
            { SpecialType: SpecialType.System_Void } => ($"{expression}\n; return null;", name),
            IPointerTypeSymbol => ($"return (ulong)({expression}\n);", name),
            _ when IsSpan(type) => ($"return ({expression}\n).ToArray();", name),
            { IsRefLikeType: true } when FieldsOf(type) is [_, ..] fields =>
                ($"var __value = {expression}\n; return new {{ {string.Join(", ", fields)} }};", name),
            { IsRefLikeType: true } =>
                throw new EvaluationFailure($"{name} is a ref struct, which no evaluation can return")
                {
                    Advice = "Evaluate one of its members."
                },
            INamedTypeSymbol { Name: "IEnumerable" or "IOrderedEnumerable", Arity: 1 }
                when node is InvocationExpressionSyntax or QueryExpressionSyntax or ConditionalAccessExpressionSyntax =>
                ($"return {Scaffold.Support}.Listed({expression}\n);", name),
            null when node is CollectionExpressionSyntax => ($"return (object[])({expression}\n);", null),
            _ => ($"return {expression}\n;", null),
        };

        using var image = new MemoryStream();
        List<Diagnostic> errors =
        [
            .. basis.WithAssemblyName(Name).AddSyntaxTrees(Spelling.Parse(start + statement + end, options)).Emit(image)
                .Diagnostics.Where(each => each.Severity == DiagnosticSeverity.Error),
        ];
        errorIds = [.. errors.Select(each => each.Id)];
        Image = Spelling.Unmask(image.ToArray());
        Error = errors.FirstOrDefault()?.GetMessage().Replace(Binding.This, "this")
            .Replace($"{Scaffold.Class}.", "").Split(" (are you missing")[0];
    }

    public string Name { get; } = $"debugmcp-expression-{Guid.NewGuid():N}";

    public byte[] Image { get; }

    public string? Error { get; }

    public bool LacksName => errorIds is ["CS0103", ..];

    /// <summary>Set once the program has loaded it.</summary>
    public Module? Module { get; set; }

    /// <summary>What may remove its errors.</summary>
    public Concessions Needs => errorIds.Aggregate(Concessions.None, (needs, id) => needs | id switch
    {
        "CS0103" or "CS0246" or "CS1061" or "CS1935" or "CS1929" => Concessions.CommonUsings,
        "CS0176" => Concessions.StaticMethods,
        "CS8153" => Concessions.ByValue,
        _ => Concessions.None,
    });

    /// <summary>What the assembly has returned, as the expression's value.</summary>
    public Value Present(Value returned) => returned.Read() switch
    {
        _ when label == "void" => new Description(label),
        Constant { Data: ulong address } when isPointer => new Description($"0x{address:x}", label),
        Remote remote => remote.As(remote.Type.Name.WithElementNames(elementNames), label),
        var other => other,
    };

    private static bool IsSpan(ITypeSymbol? type) => type is { IsRefLikeType: true, Name: "Span" or "ReadOnlySpan" };

    /// <summary>A ref struct cannot be boxed, so an anonymous object gets copies of those fields that can.</summary>
    private static List<string> FieldsOf(ITypeSymbol type) =>
    [
        .. from field in type.GetMembers().OfType<IFieldSymbol>()
           where field is { IsStatic: false, DeclaredAccessibility: Accessibility.Public, Type: not IPointerTypeSymbol }
           let name = GeneratedNames.Field(field.Name)
           where name is not null && (!field.Type.IsRefLikeType || IsSpan(field.Type))
           select $"{Spelling.Of(name)} = __value.{Spelling.Of(field.Name)}{(IsSpan(field.Type) ? ".ToArray()" : "")}",
    ];

    private static IEnumerable<string?> ElementNamesOf(ITypeSymbol? type) => type switch
    {
        IArrayTypeSymbol array => ElementNamesOf(array.ElementType),
        INamedTypeSymbol { IsAnonymousType: true } =>
            type.GetMembers().OfType<IPropertySymbol>().SelectMany(property => ElementNamesOf(property.Type)),
        INamedTypeSymbol named => (named.IsTupleType ? named.TupleElements : [])
            .Select(field => field.Name == field.CorrespondingTupleField?.Name ? null : field.Name)
            .Concat(named.TypeArguments.SelectMany(ElementNamesOf)),
        _ => [],
    };
}
