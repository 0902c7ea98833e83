namespace Engine.Values;

/// <summary>A value in one line. It is made from fields alone, so looking never changes the program.</summary>
internal readonly record struct Preview(string Text, bool IsCut = false)
{
    /// <summary>
    /// The host shows 256 characters of a variable. A string may take nearly all, and a structure about half.
    /// </summary>
    private const int StringRoom = 220, StructureRoom = 110;
    private const int MaxDepth = 3, MinInnerString = 24;

    public static Preview Of(Value value, int? maxLength = null)
    {
        const int roomForLength = 32;
        if (StringOf(value.Read(), maxLength ?? StringRoom) is not var (start, length))
        {
            return new Preview(Write(value, maxLength * 3 / 4 ?? StructureRoom, 0));
        }
        if (length <= (maxLength ?? StringRoom)) return new Preview(Primitives.Literal(start));
        string shown = start[..Math.Max(start.Length / 2, start.Length - roomForLength)];
        return new Preview($"{Primitives.Literal(shown)}… ({length} chars)", IsCut: true);
    }

    /// <summary>
    /// The fields that make up an object for its user. Of a library's, those behind its public members.
    /// </summary>
    public static IEnumerable<Field> ShownFields(TargetType type) =>
        from owner in Enumerable.Reverse(type.Lineage)
        from field in owner.Declared.Fields
        where !field.IsStatic && field.Name is not null && !IsBehindGetter(field, type)
        where owner.IsUserCode
            || field.IsPublic
            || owner.Declared.Properties.Exists(property => property.Getter.IsPublic && property.BackingField == field)
        select field;

    /// <summary>Whether a property's field need not be its value: its getter has a body, or is overridden.</summary>
    public static bool IsBehindGetter(Field field, TargetType type) =>
        field.RawName.EndsWith("k__BackingField", StringComparison.Ordinal)
        && type.Properties.FirstOrDefault(property => property.Name == field.Name) is { } property
        && property.BackingField != field;

    private static (string, int)? StringOf(Value read, int maxLength) => read switch
    {
        Constant { Data: string text } => (text[..Math.Min(text.Length, maxLength)], text.Length),
        Remote remote => WellKnown.StringOf(remote, maxLength),
        _ => null,
    };

    private static string Write(Value value, int room, int depth)
    {
        try
        {
            Value read = value.Read();
            if (StringOf(read, Math.Max(room, MinInnerString)) is var (start, length))
            {
                return Primitives.Literal(start) + (start.Length < length ? "…" : "");
            }
            if (Collections.ItemsOf(read) is { } items) return WriteItems(items, room, depth);
            return read switch
            {
                Constant { EnumType: { } type, Data: { } number } => Enums.NameOf(type, number),
                Constant constant => Primitives.Literal(constant.Data),
                Description description => description.Text,
                Pair pair => WritePair(pair.Key, pair.Value, room, depth),
                Remote remote => WellKnown.TextOf(remote) ?? WriteObject(remote, room, depth),
                _ => read.TypeText ?? "",
            };
        }
        catch (DebuggerException failure)
        {
            return Description.Of(failure).Text;
        }
    }

    private static string WritePair(Value key, Value value, int room, int depth)
    {
        string start = Write(key, room / 2, depth);
        return $"{start}: {Write(value, room - start.Length, depth)}";
    }

    private static string WriteItems(Items items, int room, int depth)
    {
        IEnumerable<Variable> parts = items.From(0).Select(item => new Variable("", item));
        string text = Join(parts, room, depth, rest: $"… {items.Count} {(items.Count == 1 ? "item" : "items")}");
        return items.IsMap ? $"{{{text}}}" : $"[{text}]";
    }

    private static string WriteObject(Remote value, int room, int depth)
    {
        TargetType type = value.Type;
        if (type.FullName == "System.Collections.Generic.KeyValuePair`2")
        {
            return WritePair(value["key"], value["value"], room, depth);
        }
        if (type.DerivesFrom("System.Exception")) return $"{type.DisplayName}({Write(value["_message"], room, depth)})";

        bool isTuple = type.FullName.StartsWith("System.ValueTuple`", StringComparison.Ordinal);
        IEnumerable<Variable> fields =
            ShownFields(type).Select(field => new Variable(isTuple ? "" : $"{field.Name} = ", value.Field(field)));
        if (Tasks.IsTask(value)) fields = Tasks.Summarize(value).Select(part => part with { Name = $"{part.Name} = " });
        if (isTuple) return $"({Join(fields, room, depth, "…")})";
        // At the top, the type is given beside the value.
        string name = depth == 0 || type.DisplayName == "anonymous" ? "" : $"{type.DisplayName} ";
        return Join(fields, room - name.Length, depth, "…") is { Length: > 0 } text
            ? $"{name}{{ {text} }}"
            : $"{{{type.DisplayName}}}";
    }

    /// <summary>As many parts as there is room for, each after its name, and then `rest` if any are left.</summary>
    private static string Join(IEnumerable<Variable> parts, int room, int depth, string rest)
    {
        var written = new List<string>();
        foreach (var (name, value) in parts)
        {
            if (room <= 0 || depth >= MaxDepth)
            {
                written.Add(rest);
                break;
            }
            written.Add(name + Write(value, room - name.Length, depth + 1));
            room -= written[^1].Length + ", ".Length;
        }
        return string.Join(", ", written);
    }
}
