namespace Engine.Runtime;

/// <summary>Writes a type's name as C# does.</summary>
internal static class TypeDisplay
{
    /// <summary>By the name in the System namespace.</summary>
    public static readonly Dictionary<string, string> Keywords = new()
    {
        ["Boolean"] = "bool", ["Char"] = "char", ["SByte"] = "sbyte", ["Byte"] = "byte", ["Int16"] = "short",
        ["UInt16"] = "ushort", ["Int32"] = "int", ["UInt32"] = "uint", ["Int64"] = "long", ["UInt64"] = "ulong",
        ["IntPtr"] = "nint", ["UIntPtr"] = "nuint", ["Single"] = "float", ["Double"] = "double",
        ["Decimal"] = "decimal", ["String"] = "string", ["Object"] = "object",
    };

    /// <summary>The declared type knows the names in tuples.</summary>
    public static string Of(TargetType type, TypeName? declared = null)
    {
        string[] parts = declared is null
            ? [.. type.Arguments.Select(argument => argument.DisplayName)]
            : [.. type.Arguments.Zip(type.Name.ArgumentsAs(declared), (argument, name) => Of(argument, name))];
        string name = GeneratedNames.Type(type.SimpleName), arguments = string.Join(", ", parts);
        if (type.Module is null) return arguments + name;
        // The task of an async method is of a subclass that means nothing to its user.
        if (name.StartsWith("AsyncStateMachineBox", StringComparison.Ordinal)) return type.Lineage[1].DisplayName;
        if (type.FullName == "System.Threading.Tasks.Task`1" && arguments == "VoidTaskResult") return "Task";
        if (type.IsNullable) return $"{arguments}?";
        if (type.FullName == $"System.{name}" && Keywords.TryGetValue(name, out string? keyword)) return keyword;
        if (type.FullName.StartsWith("System.ValueTuple`", StringComparison.Ordinal))
        {
            return $"({string.Join(", ", parts.Select((part, at) =>
                at < 7 ? $"{part} {declared?.ElementNames.ElementAtOrDefault(at)}".TrimEnd() : part[1..^1]))})";
        }
        if (name.StartsWith("<>f__Anonymous", StringComparison.Ordinal)) return "anonymous";
        if (name.StartsWith("<>z__ReadOnly", StringComparison.Ordinal)) return $"IReadOnlyList<{arguments}>";
        if (GeneratedNames.IsStateMachine(name)) return $"{GeneratedNames.Method(name)}.iterator";
        // A nested type repeats the type arguments of those around it.
        if (name.Split('`') is not [var plain, var count] || !int.TryParse(count, out int own)) return name;
        return $"{plain}<{string.Join(", ", parts.TakeLast(own))}>";
    }
}
