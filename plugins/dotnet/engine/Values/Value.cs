namespace Engine.Values;

/// <summary>What a variable holds, or an expression gives.</summary>
internal abstract class Value
{
    /// <summary>Turns a null, a number, an enum or a nullable in the program into a <see cref="Constant"/>.</summary>
    public virtual Value Read() => this;

    public abstract string? TypeText { get; }
}

/// <summary>A primitive, a decimal, a string or a null that the engine has in hand.</summary>
internal sealed class Constant(object? data, TargetType? enumType = null) : Value
{
    public static readonly Constant Null = new(null);

    public object? Data => data;

    /// <summary>Set when the number is one of an enum.</summary>
    public TargetType? EnumType => enumType;

    /// <summary>C# lets a number that is written out take the type beside it.</summary>
    public bool IsLiteral { get; init; }

    public override string? TypeText =>
        enumType?.DisplayName ?? (data is null ? null : TypeDisplay.Keywords[data.GetType().Name]);
}

/// <summary>What a query gives. It exists in the engine only.</summary>
internal sealed class Sequence(IEnumerable<Value> items) : Value
{
    private List<Value>? all;

    /// <summary>Computed as far as they are read, so that the start of a huge collection is cheap.</summary>
    public IEnumerable<Value> Items => all ?? items;

    public override string TypeText => "sequence";

    public List<Value> ToList() => all ??= [.. items];
}

/// <summary>A key with its value, as a query over a dictionary meets them.</summary>
internal sealed class Pair(Value key, Value value) : Value
{
    public Value Key => key;

    public Value Value => value;

    public override string TypeText => "KeyValuePair";
}

/// <summary>A type, as the left side of a static member.</summary>
internal sealed class StaticMembers(TargetType type) : Value
{
    public TargetType Type => type;

    public override string TypeText => type.DisplayName;
}

/// <summary>Only words: for a value that is gone, or that could not be read.</summary>
internal sealed class Description(string text, string? type = null) : Value
{
    public string Text => text;

    public override string? TypeText => type;

    public static Description Of(DebuggerException failure) => new($"<{failure.Message}>");
}

/// <summary>A property that only its getter can tell.</summary>
internal sealed class Unevaluated : Value
{
    public override string? TypeText => null;
}

internal sealed record Variable(string Name, Value Value)
{
    /// <summary>What reads it, put after the expression of its parent, such as `.Name`. Null if nothing does.</summary>
    public string? Access { get; init; }

    /// <summary>The variable that it was read from, once that is gone.</summary>
    public Remote? Origin { get; init; }

    /// <summary>Set for a frame's variables only.</summary>
    public bool? IsArgument { get; init; }
}
