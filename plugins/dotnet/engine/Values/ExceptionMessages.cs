namespace Engine.Values;

/// <summary>An exception's Message, made from its fields.</summary>
internal static class ExceptionMessages
{
    private const int MaxLength = 1000, MaxInner = 10, MaxDepth = 4;

    /// <summary>Null if only its getter can tell, as when the program overrides it.</summary>
    public static string? Read(Remote exception, int depth = 0)
    {
        Callable getter = exception.Type.Properties.First(each => each.Name == nameof(Exception.Message)).Getter;
        if (getter.Owner.IsUserCode || depth > MaxDepth) return null;
        string? stored = Stored(exception);
        return getter.Owner.FullName switch
        {
            "System.Exception" => stored ?? $"Exception of type '{exception.Type.FullName}' was thrown.",
            _ when stored is null => TextOf(GetterReader.TryRead(getter, exception)),
            "System.ArgumentException" => stored + Parameter(exception),
            "System.ArgumentOutOfRangeException" => stored + Parameter(exception) + ActualValue(exception),
            "System.ObjectDisposedException" =>
                TextOf(exception["_objectName"]) is { Length: > 0 } name ? $"{stored}\nObject name: '{name}'." : stored,
            "System.AggregateException" => InnerMessages(exception, depth) is { } inner ? stored + inner : null,
            _ => TextOf(GetterReader.TryRead(getter, exception)),
        };
    }

    /// <summary>What was given to the constructor of Exception.</summary>
    public static string? Stored(Remote exception) =>
        TextOf(exception.Field(
            exception.Type.Fields.Last(field => field is { RawName: "_message", Owner.FullName: "System.Exception" })));

    private static string Parameter(Remote exception) =>
        TextOf(exception["_paramName"]) is { Length: > 0 } name ? $" (Parameter '{name}')" : "";

    private static string ActualValue(Remote exception) =>
        exception["_actualValue"] is { IsNull: false } value
            ? $"\nActual value was {TextOf(value) ?? Preview.Of(value).Text}."
            : "";

    private static string? InnerMessages(Remote aggregate, int depth)
    {
        if (Collections.ItemsOf(aggregate["_innerExceptions"]) is not { } all) return null;
        List<string?> messages = [.. all.From(0).Take(MaxInner).Select(inner => Read((Remote)inner, depth + 1))];
        if (messages.Contains(null)) return null;
        return string.Concat(messages.Select(message => $" ({message})")) + (all.Count > MaxInner ? " …" : "");
    }

    private static string? TextOf(Value? value) => value switch
    {
        Constant { Data: string text } => text,
        Remote { IsString: true } text => text.ReadString(0, MaxLength) + (text.StringLength > MaxLength ? "…" : ""),
        _ => null,
    };
}
