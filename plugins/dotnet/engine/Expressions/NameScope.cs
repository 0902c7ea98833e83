using Engine.Inspection;

namespace Engine.Expressions;

/// <summary>
/// What a simple name means in a frame: a variable, a member of `this` or of a type around the code, or a type.
/// </summary>
internal sealed class NameScope(Frame frame, Invoker invoker, Remote? exception)
{
    public const string ExceptionName = "$exception";

    private List<Variable>? variables;

    public Invoker Invoker => invoker;

    public Members Members { get; } = new(invoker);

    public IEnumerable<Variable> Variables() =>
        exception is null
            ? frame.Variables()
            : frame.Variables().Append(new Variable(ExceptionName, exception) { IsArgument = false });

    /// <summary>The user's types around the code, innermost first.</summary>
    public IEnumerable<TargetType> Types()
    {
        for (TargetType? type = frame.Owner; type is not null; type = type.Outer)
        {
            if (!GeneratedNames.IsGenerated(type.SimpleName)) yield return type;
        }
    }

    public Value? Variable(string name) =>
        (variables ??= [.. Variables()]).Find(variable => variable.Name == name)?.Value;

    public Value? Find(string name) =>
        Variable(name)
            ?? Owners().Select(owner => Members.Find(owner, name)).FirstOrDefault(member => member is not null);

    public TargetType? FindType(string name, TargetType[] arguments) =>
        invoker.Debuggee.Types.Find(name, arguments, near: frame.Method?.QualifiedName ?? "");

    public void Set(string name, Value value)
    {
        if (Variable(name) is not { } variable)
        {
            if (!Owners().Any(owner => Members.TrySet(owner, name, value))) throw Unknown(name);
        }
        else if (variable is Remote place && frame is not RecordedFrame && name != ExceptionName)
        {
            if (frame.Method?.Module is { RunsOptimized: true } module)
            {
                throw new DebuggerException(
                    $"{module.FileName} is optimized, so its code may not see a change to {name}")
                {
                    Advice = "Build it with -c Debug."
                };
            }
            new Storage(invoker).Write(place, value);
        }
        else throw new DebuggerException($"{name} cannot be changed: it is a constant, or its frame has been left");
    }

    public Value Call(string name, IReadOnlyList<Value> arguments)
    {
        if (Variable(name) is { } function) return Members.Call(function, "Invoke", arguments);
        if (Owners().FirstOrDefault(owner => Members.Methods(owner, name).Any()) is { } declaring)
        {
            return Members.Call(declaring, name, arguments);
        }
        foreach (Value owner in Owners())
        {
            if (LocalFunction(owner, name) is not { } method) continue;
            return Members.TryCall(owner, method, arguments)
                ?? throw new DebuggerException(
                    $"The local function {name} captures variables, or takes other arguments");
        }
        return Members.Call(Find(name) ?? throw Unknown(name), "Invoke", arguments);
    }

    public static DebuggerException Unknown(string name) =>
        new($"The name '{name}' does not exist in the current context");

    /// <summary>The compiler's name for a local function, such as those among top-level statements.</summary>
    private static string? LocalFunction(Value owner, string name) =>
        (owner as StaticMembers)?.Type is { Module: { } module } type
        ? type.Definition.GetMethods()
            .Select(handle => module.Method(handle).Name)
            .FirstOrDefault(each => each.Contains($">g__{name}|", StringComparison.Ordinal))
        : null;

    private IEnumerable<Value> Owners()
    {
        if (Variable("this") is { } self) yield return self;
        foreach (TargetType type in Types()) yield return new StaticMembers(type);
    }
}
