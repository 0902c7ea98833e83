using Engine.Inspection;

namespace Engine.Expressions;

/// <summary>
/// What a simple name means in a frame: a variable, a member of `this` or of a type around the code, or a type.
/// </summary>
internal sealed class NameScope(Frame frame, Invoker invoker, Remote? exception)
{
    public const string ExceptionName = "$exception";

    private List<Variable>? variables;
    private Dictionary<string, Constant?>? outer;

    public Frame Frame => frame;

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

    /// <summary>Also a constant of a method around a lambda, and `field` in a property.</summary>
    public Value? Variable(string name)
    {
        if (Own(name) is { } own) return own;
        if (name == "field" && frame.Method?.OutermostName is ['g' or 's', 'e', 't', '_', .. var property]
            && FieldOf(Types().First(), $"<{property}>k__BackingField") is { } field)
        {
            return Members.Read(field, Own("this"));
        }
        return !Outer.TryGetValue(name, out Constant? constant) ? null : constant
            ?? throw new EvaluationFailure(
                $"{name} is a variable of the method around {frame.Method!.DisplayName}, which has not captured it")
            {
                Advice = "Evaluate it in that method's frame, if it is still on the stack."
            };
    }

    public Constant? ConstantNamed(string name) =>
        Own(name) is { } own ? own as Constant : Outer.GetValueOrDefault(name);

    public TypeName? DeclaredTypeOf(Value variable) =>
        (variables?.Find(each => each.Value == variable)?.Origin ?? variable as Remote)?.Declared;

    public static Field? FieldOf(TargetType type, string rawName) =>
        type.Declared.Fields.Find(field => field.RawName == rawName);

    public Value? Find(string name) =>
        Variable(name)
            ?? Owners().Select(owner => Members.Find(owner, name)).FirstOrDefault(member => member is not null);

    public TargetType? FindType(string name, TargetType[] arguments)
    {
        int parameter = Array.FindLastIndex(frame.TypeParameters, each => each.Alias == name);
        if (parameter >= 0) return frame.TypeArguments[parameter];
        TargetType? found = invoker.Debuggee.Types.Find(name, arguments, near: frame.Method?.QualifiedName ?? "");
        invoker.RequireSure(() => found is null || IsInScope(found, name));
        return found;
    }

    /// <summary>One of the paused member's, or among the top-level statements.</summary>
    public Method? LocalFunction(string name)
    {
        if (frame.Method is not { Module.IsUserCode: true } method || Types().FirstOrDefault() is not { } type)
        {
            return null;
        }
        string start = $"<{method.OutermostName}>g__{name}|";
        List<Method> found =
            [.. method.Module.MethodsWithin(type.Handle)
                .Where(each => each.Name.StartsWith(start, StringComparison.Ordinal))];
        return found.Count <= 1 ? found.FirstOrDefault()
            : throw new EvaluationFailure(
                $"Several local functions are called {name}, and the build does not say which this is");
    }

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
                throw new EvaluationFailure(
                    $"{module.FileName} is optimized, so its code may not see a change to {name}")
                {
                    Advice = "Build it with -c Debug."
                };
            }
            new Storage(invoker).Write(place, value);
        }
        else throw new EvaluationFailure($"{name} cannot be changed: it is a constant, or its frame has been left");
    }

    public Value Call(string name, IReadOnlyList<Value> arguments)
    {
        if (Variable(name) is { } function) return Members.Call(function, "Invoke", arguments);
        string method = LocalFunction(name)?.Name ?? name;
        if (Owners().FirstOrDefault(owner => Members.Methods(owner, method).Any()) is { } declaring)
        {
            return Members.Call(declaring, method, arguments);
        }
        return Members.Call(Find(name) ?? throw Unknown(name), "Invoke", arguments);
    }

    public static DebuggerException Unknown(string name) =>
        new($"The name '{name}' does not exist in the current context");

    private Dictionary<string, Constant?> Outer => outer ??= frame.Method is { IsNested: true } method
        ? OuterVariables.Of(method, Types().First(), invoker.Debuggee.Types)
        : [];

    private Value? Own(string name) => (variables ??= [.. Variables()]).Find(variable => variable.Name == name)?.Value;

    /// <summary>Whether the source can call the type so.</summary>
    private bool IsInScope(TargetType type, string name)
    {
        List<Import> usings = [.. frame.Method?.Usings.SelectMany(level => level) ?? []];
        string around = type.FullName[..^name.Length];
        return !usings.Exists(import => import.Alias == name.Split('.')[0])
            && (around == "System." || $"{frame.Owner?.FullName}.".StartsWith(around, StringComparison.Ordinal)
                || usings.Exists(import => import.Alias is null && $"{import.Namespace}." == around));
    }

    private IEnumerable<Value> Owners()
    {
        if (Own("this") is { } self) yield return self;
        foreach (TargetType type in Types()) yield return new StaticMembers(type);
    }
}
