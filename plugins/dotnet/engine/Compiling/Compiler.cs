using Engine.Expressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Engine.Compiling;

/// <summary>What to change for a further try, after errors.</summary>
[Flags]
internal enum Concessions
{
    None = 0,
    /// <summary>LINQ and the like, in a file that does not import them.</summary>
    CommonUsings = 1,
    StaticMethods = 2,
    /// <summary>An expression tree cannot hold a reference to a variable.</summary>
    ByValue = 4,
}

/// <summary>
/// Compiles expressions with the SDK's compiler, and runs them in the program. Each is compiled once.
/// </summary>
internal sealed class Compiler(Debuggee debuggee)
{
    private readonly Dictionary<Source, Snippet> snippets = [];
    private readonly HashSet<Use> compiled = [];
    private References? references;

    private sealed record Source(Module Home, string Text);

    private sealed record Use(Method? Method, int Offset, string Text);

    /// <summary>Raised before the compiler is first loaded.</summary>
    public event Action? Starting;

    public bool HasRun(NameScope scope, string text) =>
        compiled.Contains(new(scope.Frame.Method, scope.Frame.Offset, text));

    /// <summary>
    /// Loads the expression into the program, and gives what runs it. No part of it has run if this fails.
    /// </summary>
    public Func<Value> Prepare(
        NameScope scope, string text, SyntaxNode expression, Dictionary<SyntaxNode, Value> results)
    {
        if (scope.Frame.Method is not { Module: var home } method)
        {
            throw new DebuggerException(
                "This frame's code was made at run time, so only simple expressions work in it");
        }
        if (references is null) Starting?.Invoke();
        var (snippet, inputs) = scope.Invoker.OffTheClock(() => Compile(scope, home, expression, results));
        Module module = snippet.Module ??= Load(snippet, scope);
        TargetType[] typeArguments = scope.Frame.TypeArguments;
        string name = typeArguments is [] ? Scaffold.Class : $"{Scaffold.Class}`{typeArguments.Length}";
        Callable entry =
            debuggee.Types.Of(module, module.TypesNamed(name).First(), typeArguments).Declared.Methods(Scaffold.Entry)
                .First();
        List<Value> arguments = [.. inputs.Where(input => !input.IsConstant).SelectMany(input => input.Arguments())];
        scope.Invoker.RequireRunnable();
        compiled.Add(new(method, scope.Frame.Offset, text));
        return () => snippet.Present(scope.Invoker.Call(entry, null, arguments));
    }

    private (Snippet, List<Input>) Compile(
        NameScope scope, Module home, SyntaxNode expression, Dictionary<SyntaxNode, Value> results)
    {
        references ??= new References(debuggee.Modules);
        List<Module> opened = references.OpenedFor(home, scope.Types());
        CSharpCompilation compilation = references.CompilationFor(opened);
        for (var concessions = Concessions.None; ;)
        {
            var binding = new Binding(scope, compilation, results, concessions.HasFlag(Concessions.StaticMethods));
            string bound = binding.Write(expression);
            var (start, end) = Scaffold.Around(scope.Frame, compilation, binding.Inputs, bound, concessions);
            if (!snippets.TryGetValue(new(home, start + bound), out Snippet? snippet))
            {
                CSharpParseOptions options = OptionsOf(home);
                SyntaxTree support = Spelling.Parse(Scaffold.SupportFor(opened), options);
                snippet = new Snippet(compilation.AddSyntaxTrees(support), options, start, bound, end);
                snippets[new(home, start + bound)] = snippet;
            }
            if (snippet.Error is null) return (snippet, binding.Inputs);
            if (concessions.HasFlag(snippet.Needs)) throw Failure(snippet, binding, home);
            concessions |= snippet.Needs;
        }
    }

    private static DebuggerException Failure(Snippet snippet, Binding binding, Module home) =>
        !snippet.LacksName ? new(snippet.Error!)
        : binding.Dropped is { } reason ? new(reason)
        : home.Pdb is null ? new($"{snippet.Error}, or it is a local, whose name only a PDB has")
        : home.IsOptimized
            ? new($"{snippet.Error}, or the Release build dropped it") { Advice = "Build with -c Debug." }
        : new(snippet.Error!);

    /// <summary>A later version of C# may choose other overloads. The scaffold needs version 12.</summary>
    private static CSharpParseOptions OptionsOf(Module module) => new(
        !LanguageVersionFacts.TryParse(
            module.CompilerOption("language-version") ?? "latest", out LanguageVersion version)
            ? LanguageVersion.Latest
            : version < LanguageVersion.CSharp12 ? LanguageVersion.CSharp12 : version);

    /// <summary>Into the load context of the paused code, where its references mean the same assemblies.</summary>
    private Module Load(Snippet snippet, NameScope scope)
    {
        Members members = scope.Members;
        Value Call(string type, string method, Value argument) =>
            members.Call(new StaticMembers(Core(type)), method, [argument]);
        TargetType Core(string name) => debuggee.Types.Core(name);

        Value handle = Call("RuntimeTypeHandle", "FromIntPtr", new Constant((long)scope.Frame.Owner!.Cor.MethodTable));
        Value assembly = members.Get(Call("Type", "GetTypeFromHandle", handle), "Assembly");
        Value context = Call("Runtime.Loader.AssemblyLoadContext", "GetLoadContext", assembly);
        Value bytes = Call("Convert", "FromBase64String", new Constant(Convert.ToBase64String(snippet.Image)));
        Value stream = members.Construct(Core("IO.MemoryStream"), [bytes]);
        return debuggee.Modules.Expect(
            snippet.Name, snippet.Image, () => members.Call(context, "LoadFromStream", [stream]));
    }
}
