namespace Engine.Values;

/// <summary>A value in one line. It is made from fields alone, so looking never changes the program.</summary>
internal sealed class Preview
{
    /// <summary>
    /// The host shows 256 characters of a variable. A string may take nearly all, and a structure about half.
    /// </summary>
    private const int StringRoom = 220, StructureRoom = 110;
    private const int MaxDepth = 3, MaxWholeDepth = 64, MinInnerString = 24;

    /// <summary>The addresses of the objects that are being written.</summary>
    private readonly List<long> around = [];
    /// <summary>It is of use only if nothing is left out, so it gives up at the first cut.</summary>
    private readonly bool wantsWhole;

    private Preview(Value value, int room, bool wantsWhole = false)
    {
        this.wantsWhole = wantsWhole;
        Text = Write(value, room, 0);
    }

    public string Text { get; }

    /// <summary>Some part of the value is left out.</summary>
    public bool IsCut { get; private set; }

    public static Preview Of(Value value, int? maxLength = null)
    {
        const int roomForMarks = 8;
        if (maxLength is int room && new Preview(value, room, wantsWhole: true) is { IsCut: false } whole
            && whole.Text.Length <= room)
        {
            return whole;
        }
        bool isText = Texts.Of(value.Read(), MinInnerString) is not null;
        return new Preview(value, isText ? maxLength - roomForMarks ?? StringRoom : maxLength * 3 / 4 ?? StructureRoom);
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

    private string Write(Value value, int room, int depth)
    {
        try
        {
            Value read = value.Read();
            if (Texts.Of(read, Math.Max(room, MinInnerString)) is { } text)
            {
                IsCut |= !text.IsWhole;
                return text.Literal;
            }
            return read switch
            {
                Constant { EnumType: { } type, Data: { } number } => Enums.NameOf(type, number),
                Constant constant => Primitives.Literal(constant.Data),
                Description description => description.Text,
                Pair pair => WritePair(pair.Key, pair.Value, room, depth),
                Sequence => WriteItems(Collections.ItemsOf(read)!, room, depth),
                Remote remote => WellKnown.TextOf(remote) ?? WriteOnce(remote, room, depth),
                _ => read.TypeText ?? "",
            };
        }
        catch (DebuggerException failure)
        {
            return Description.Of(failure).Text;
        }
    }

    private string WriteOnce(Remote value, int room, int depth)
    {
        long address = value.IsReference ? (long)value.Slot.Target : 0;
        if (address != 0 && around.Contains(address)) return "[Circular]";
        around.Add(address);
        try
        {
            Items? items = Collections.ItemsOf(value) ?? Block.Of(value)?.Items;
            if (items is null) return WriteObject(value, room, depth);
            string key =
                value.Type.FullName == "System.Linq.Grouping`2" ? $"{Write(value["_key"], room, depth + 1)}: " : "";
            return key + WriteItems(items, room - key.Length, depth);
        }
        finally
        {
            around.RemoveAt(around.Count - 1);
        }
    }

    private string WritePair(Value key, Value value, int room, int depth)
    {
        string start = Write(key, wantsWhole ? room : room / 2, depth);
        return $"{start}: {Write(value, room - start.Length, depth)}";
    }

    private string WriteItems(Items items, int room, int depth)
    {
        IsCut |= wantsWhole && items.Count * "0, ".Length > room + ", ".Length;
        IEnumerable<Variable> parts = items.From(0).Select(item => new Variable("", item));
        string text = Join(parts, room, depth, rest: $"… {items.Count} {(items.Count == 1 ? "item" : "items")}");
        return items.IsMap ? $"{{{text}}}" : $"[{text}]";
    }

    private string WriteObject(Remote value, int room, int depth)
    {
        TargetType type = value.Type;
        if (type.FullName == "System.Collections.Generic.KeyValuePair`2")
        {
            return WritePair(value["key"], value["value"], room, depth);
        }
        if (type.DerivesFrom("System.Exception"))
        {
            string own = $"{type.DisplayName}({Write(value["_message"], room, depth)})";
            return value["_innerException"] is { IsNull: false } inner
                ? $"{own} ---> {Join([new Variable("", inner)], wantsWhole ? room - own.Length : room, depth, "…")}"
                : own;
        }
        IEnumerable<Value> elements = type.FullName.StartsWith("System.Tuple`", StringComparison.Ordinal)
            ? type.Declared.Fields.Select(value.Field)
            : value.TupleElements().Select(element => element.Value);
        if (elements.Any()) return $"({Join(elements.Select(each => new Variable("", each)), room, depth, "…")})";

        IEnumerable<Variable> fields =
            (WellKnown.PartsOf(value)
                ?? ShownFields(type).Select(field => new Variable(field.Name!, value.Field(field))))
            .Select(part => part with { Name = $"{part.Name} = " });
        // At the top, the type is given beside the value.
        string name = depth == 0 || type.DisplayName == "anonymous" ? "" : $"{type.DisplayName} ";
        return Join(fields, room - name.Length, depth, "…") is { Length: > 0 } text
            ? $"{name}{{ {text} }}"
            : $"{{{type.DisplayName}}}";
    }

    /// <summary>As many parts as there is room for, each after its name, and then `rest` if any are left.</summary>
    private string Join(IEnumerable<Variable> parts, int room, int depth, string rest)
    {
        var written = new List<string>();
        foreach (var (name, value) in parts)
        {
            if (room <= 0 || value is Unevaluated || (wantsWhole ? IsCut || depth >= MaxWholeDepth : depth >= MaxDepth))
            {
                written.Add(rest);
                IsCut = true;
                break;
            }
            written.Add(name + Write(value, room - name.Length, depth + 1));
            room -= written[^1].Length + ", ".Length;
        }
        return string.Join(", ", written);
    }
}
