using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Engine.Expressions;

/// <summary>Parses with the SDK's own compiler.</summary>
internal static class Parser
{
    /// <summary>Stands for $exception, which is no C# name.</summary>
    public const string ExceptionAlias = "__exception__";

    /// <summary>The evaluator recurses, and a stack overflow would end the engine.</summary>
    private const int MaxDepth = 400;

    public static ExpressionSyntax Parse(string text)
    {
        ExpressionSyntax expression = SyntaxFactory.ParseExpression(AliasException(text).TrimEnd().TrimEnd(';'));
        if (expression.GetDiagnostics().FirstOrDefault(each => each.Severity == DiagnosticSeverity.Error) is { } error)
        {
            throw new DebuggerException(
                $"Not a C# expression: {error.GetMessage()} (at character {error.Location.SourceSpan.Start + 1})");
        }
        if (text.Length > MaxDepth && expression.DescendantNodes().Any(node => node.Ancestors().Skip(MaxDepth).Any()))
        {
            throw new DebuggerException("The expression is nested too deeply");
        }
        return expression;
    }

    /// <summary>The expression in a form that `.Name` can follow.</summary>
    public static string AsOperand(string text)
    {
        string plain = text.Trim().TrimEnd(';');
        bool isPrimary = Parse(text) is IdentifierNameSyntax or ThisExpressionSyntax or MemberAccessExpressionSyntax
            or ElementAccessExpressionSyntax or InvocationExpressionSyntax or ParenthesizedExpressionSyntax;
        return isPrimary ? plain : $"({plain})";
    }

    private static string AliasException(string text)
    {
        if (!text.Contains(NameScope.ExceptionName, StringComparison.Ordinal)) return text;
        var strings = SyntaxFactory.ParseTokens(text)
            .Where(token => token.IsKind(SyntaxKind.StringLiteralToken))
            .Select(token => token.Span)
            .ToList();
        for (int at = text.Length; at > 0
            && (at = text.LastIndexOf(NameScope.ExceptionName, at - 1, StringComparison.Ordinal)) >= 0;)
        {
            if (!strings.Exists(span => span.Contains(at)))
            {
                text = text.Remove(at, NameScope.ExceptionName.Length).Insert(at, ExceptionAlias);
            }
        }
        return text;
    }
}
