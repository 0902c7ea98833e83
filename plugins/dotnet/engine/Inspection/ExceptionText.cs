namespace Engine.Inspection;

/// <summary>
/// An exception's type and message, with those of its inner exceptions, as the runtime would print them.
/// </summary>
internal static class ExceptionText
{
    private const int MaxInner = 4;

    public static JsonObject Describe(Remote exception, string breakMode)
    {
        string expression = Expressions.NameScope.ExceptionName, description = MessageOf(exception, expression);
        foreach (Remote inner in Chain(exception).Skip(1))
        {
            expression += ".InnerException";
            description += $" ---> {Summary(inner, expression)}";
        }
        return new JsonObject
        {
            ["exceptionId"] = NameOf(exception),
            ["description"] = description,
            ["breakMode"] = breakMode
        };
    }

    public static string Summary(Remote exception, string? expression = null) =>
        $"{NameOf(exception)}: {MessageOf(exception, expression)}";

    /// <summary>The exception, and those inside it.</summary>
    private static IEnumerable<Remote> Chain(Remote exception)
    {
        for (int depth = 0; depth <= MaxInner && !exception.IsNull; depth++, exception = exception["_innerException"])
        {
            yield return exception;
        }
    }

    private static string NameOf(Remote exception) => exception.Type.FullName;

    /// <summary>Where the message takes code, what the fields say stands in for it.</summary>
    private static string MessageOf(Remote exception, string? expression)
    {
        if (ExceptionMessages.Read(exception) is { } message) return message;
        IEnumerable<string> fields = Preview.ShownFields(exception.Type)
            .Select(field => $"{field.Name} = {Preview.Of(exception.Field(field)).Text}");
        string? own = fields.Any() ? $"{{ {string.Join(", ", fields)} }}" : null;
        string note = expression is null ? "<Message not evaluated>" : $"<not evaluated: {expression}.Message>";
        return string.Join(' ', new[] { ExceptionMessages.Stored(exception), own, note }.OfType<string>());
    }
}
