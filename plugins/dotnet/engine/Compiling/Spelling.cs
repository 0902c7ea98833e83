using System.Text;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Engine.Compiling;

/// <summary>Writes the program's names and types as C# source, those that the compiler made up too.</summary>
internal static class Spelling
{
    private const string Encoded = "__encoded";

    /// <summary>One that the parser would refuse is encoded, and <see cref="Parse"/> restores it.</summary>
    public static string Of(string name) =>
        SyntaxFacts.IsValidIdentifier(name) ? $"@{name}"
            : Encoded + Convert.ToHexString(Encoding.UTF8.GetBytes(Mask(name)));

    /// <summary>The compiler hides another assembly's `file` types, so it sees them with one letter changed.</summary>
    public static string Mask(string name) => Regex.Replace(name, ">F(?=[0-9A-F]{64}__)", ">f");

    public static byte[] Unmask(byte[] image) =>
        Encoding.Latin1.GetBytes(Regex.Replace(Encoding.Latin1.GetString(image), ">f(?=[0-9A-F]{64}__)", ">F"));

    public static SyntaxTree Parse(string source, CSharpParseOptions options)
    {
        SyntaxNode root = SyntaxFactory.ParseCompilationUnit(source, options: options);
        root = root.ReplaceTokens(
            root.DescendantTokens().Where(token => token.Text.StartsWith(Encoded, StringComparison.Ordinal)),
            (token, _) => SyntaxFactory.Identifier(
                Encoding.UTF8.GetString(Convert.FromHexString(token.Text[Encoded.Length..]))).WithTriviaFrom(token));
        return CSharpSyntaxTree.Create((CSharpSyntaxNode)root, options);
    }

    public static string Of(TypeName type)
    {
        if (type.Alias is { } alias) return alias == "dynamic" ? alias : Of(alias);
        if (type == TypeName.Unsupported) throw new DebuggerException("A function pointer cannot be used here");
        if (type.FullName == "System.Void") return "void";
        if (type.FullName == "*") return $"{Of(type.Arguments[0])}*";
        string ranks = "";
        for (; type is { Alias: null, FullName: ['[', ..] }; type = type.Arguments[0]) ranks += type.FullName;
        if (ranks != "") return Of(type) + ranks;
        if (type.Elements.Length > 1)
        {
            IEnumerable<string> elements = type.Elements.Select((element, index) =>
                type.ElementNames.ElementAtOrDefault(index) is { } name ? $"{Of(element)} {Of(name)}" : Of(element));
            return $"({string.Join(", ", elements)})";
        }
        int used = 0;
        return "global::" + string.Join('.', type.FullName.Split('.').Select(part =>
            part.Split('`') is [var name, var count]
                ? $"{Of(name)}<{string.Join(", ", type.Arguments[used..(used += int.Parse(count))].Select(Of))}>"
                : Of(part)));
    }

    public static string Of(Constant constant) => SymbolDisplay.FormatPrimitive(constant.Data!, true, false)
        + constant.Data switch { float => "f", double => "d", decimal => "m", _ => "" };
}
