namespace Rewriter;

/// <summary>The assembly that rewritten code calls.</summary>
internal static class RuntimeLibrary
{
    private const string Name = "debugmcp-dotnet-runtime";

    /// <summary>Its public members. An assembly of any target framework can be compiled against these.</summary>
    private const string Surface = """
        using System;
        namespace DebugmcpRuntime;
        public static class Probes
        {
            public static Call Enter(int function) => null;
            public static Call At(ref Call call, int statement) => null;
            public static Call Again(ref Call call, int statement) => null;
            public static T Saw<T>(Call call, int statement, int root, T value) => value;
            public static bool Never(Call call) => false;
            public static string Original(string location) => null;
        }
        public static class Rules
        {
            public static bool Enter(int slot) => false;
            public static bool Logs(int slot, bool holds) => false;
            public static void Log(int slot, object[] values) { }
            public static void Fail(int slot) { }
        }
        public sealed class Call
        {
            public Call Value(object value) => null;
            public Call Ref<T>(in T value) => null;
            public Call Unknown() => null;
        #if SPAN
            public Call Span<T>(ReadOnlySpan<T> value) => null;
            public Call Span<T>(Span<T> value) => null;
        #endif
            public Call Step() => null;
            public Call After(int statement) => null;
            public void Begin() { }
            public void Wrote() { }
            public void Yield() { }
            public void Resume() { }
            public void Return() { }
            public void End() { }
            public bool Throws(object exception) => false;
            public void Exit() { }
        }
        """;

    private const string Usings = """
        global using System;
        global using System.Collections.Generic;
        global using System.IO;
        global using System.Linq;
        global using System.Threading;
        """;

    private static readonly CSharpParseOptions Language = new(LanguageVersion.CSharp12);
    private static readonly CSharpCompilationOptions Options = new(
        OutputKind.DynamicallyLinkedLibrary, optimizationLevel: OptimizationLevel.Release, allowUnsafe: true,
        nullableContextOptions: NullableContextOptions.Enable);

    public static MetadataReference ReferenceFor(Compilation user)
    {
        bool hasSpans = user.GetTypeByMetadataName("System.Span`1") is { DeclaringSyntaxReferences: [] };
        SyntaxTree tree =
            CSharpSyntaxTree.ParseText(Surface, hasSpans ? Language.WithPreprocessorSymbols("SPAN") : Language);
        return CSharpCompilation.Create(Name, [tree], user.References, Options).ToMetadataReference();
    }

    /// <summary>It is built for the program's own framework, which may be older than the SDK's.</summary>
    public static void Build(string sources, string framework, string output)
    {
        IEnumerable<SyntaxTree> trees = Directory.GetFiles(sources, "*.cs", SearchOption.AllDirectories)
            .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), Language, path))
            .Append(CSharpSyntaxTree.ParseText(Usings, Language));
        IEnumerable<MetadataReference> references =
            Directory.GetFiles(framework, "System.*.dll").Select(path => MetadataReference.CreateFromFile(path));
        using FileStream file = File.Create(Path.Combine(output, $"{Name}.dll"));
        List<Diagnostic> problems =
        [
            .. CSharpCompilation.Create(Name, trees, references, Options).Emit(file).Diagnostics
                .Where(each => each.Severity >= DiagnosticSeverity.Warning),
        ];
        problems.ForEach(Console.Error.WriteLine);
        Environment.ExitCode = Math.Sign(problems.Count);
    }
}
