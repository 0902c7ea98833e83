using Engine.Compiling;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Engine.Expressions;

/// <summary>The expression has a meaning, and no other way of evaluating it would give a value.</summary>
internal class EvaluationFailure(string message) : DebuggerException(message);

/// <summary>
/// Chooses how to evaluate. The interpreter is quick, and goes first as far as it is sure of C#'s meaning. The compiler
/// takes the rest. What that rejects or cannot run, the interpreter tries by the types at run time.
/// </summary>
internal sealed class Evaluation(NameScope scope, Compiler compiler)
{
    public Value Assign(string target, string value) => Evaluate($"{Parser.Parse(target)} = {Parser.Parse(value)}");

    public Value Evaluate(string text)
    {
        ExpressionSyntax expression = Parser.Parse(text);
        var interpreter = new Evaluator(scope);
        if (!compiler.HasRun(scope, text) && expression.DescendantNodesAndSelf().All(IsPlain))
        {
            try
            {
                scope.Invoker.IsStrict = true;
                return interpreter.Evaluate(expression);
            }
            catch (DebuggerException failure) when (!IsFinal(failure) && !interpreter.HasStored)
            {
                // What has run is in Results, and does not run again.
            }
            finally
            {
                scope.Invoker.IsStrict = false;
            }
        }

        Func<Value> compiled;
        try
        {
            compiled = compiler.Prepare(scope, text, expression, interpreter.Results);
        }
        catch (DebuggerException reason) when (reason is not (EvaluationFailure or Control.EvaluationTimeout))
        {
            try
            {
                return interpreter.Evaluate(expression);
            }
            catch (DebuggerException failure) when (!IsFinal(failure))
            {
                throw reason;
            }
        }
        return compiled();
    }

    /// <summary>
    /// Compiles the expression now if it will need that. The invoker must have no time to run any code.
    /// </summary>
    public void CompileAhead(string text)
    {
        try
        {
            if (!Parser.Parse(text).DescendantNodesAndSelf().Any(IsStore)) Evaluate(text);
        }
        catch (Exception)
        {
            // The evaluation proper reports it.
        }
    }

    /// <summary>Whether it begins right after the question mark of `?.` or `?[`.</summary>
    public static bool IsInChain(SyntaxNode node) => node.GetFirstToken().Text is "." or "[";

    private static bool IsStore(SyntaxNode node) => node is AssignmentExpressionSyntax
        or PrefixUnaryExpressionSyntax { OperatorToken.Text: "++" or "--" }
        or PostfixUnaryExpressionSyntax { OperatorToken.Text: "++" or "--" };

    private static bool IsFinal(DebuggerException failure) =>
        failure is EvaluationFailure or Control.EvaluationTimeout or CorException { Code: Status.VariableNotAvailable };

    /// <summary>
    /// False for syntax whose meaning depends on static types, or whose effect could not be taken over.
    /// </summary>
    private static bool IsPlain(SyntaxNode node) => node switch
    {
        AnonymousFunctionExpressionSyntax or QueryExpressionSyntax or DeclarationPatternSyntax => false,
        LiteralExpressionSyntax => !node.IsKind(SyntaxKind.Utf8StringLiteralExpression),
        // Its type may be that of the side that is not taken.
        BinaryExpressionSyntax { OperatorToken.Text: "??" } => !node.Ancestors().Any(outer =>
            outer is ArgumentSyntax or BinaryExpressionSyntax { OperatorToken.Text: "+" or "-" or "*" or "/" or "<<" }),
        GenericNameSyntax => node.Parent is MemberAccessExpressionSyntax or ObjectCreationExpressionSyntax,
        InvocationExpressionSyntax { Expression: IdentifierNameSyntax { Identifier.Text: "nameof" } } => false,
        // Neither a link of a `?.` chain nor the old value in `+=` can be handed to the compiler as a result.
        InvocationExpressionSyntax call when IsInChain(call) =>
            call is { Expression: MemberBindingExpressionSyntax, Parent: ConditionalAccessExpressionSyntax access }
            && access.WhenNotNull == call && !IsInChain(access),
        InvocationExpressionSyntax =>
            node.FirstAncestorOrSelf<AssignmentExpressionSyntax>() is null or { OperatorToken.Text: "=" },
        _ => node.Parent is null || !(node is ConditionalExpressionSyntax || IsStore(node)),
    };
}
