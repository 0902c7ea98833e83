namespace Engine.Values;

/// <summary>
/// Hashes what a value holds, to find a change that its preview hides. It reads raw memory, by a layout that is learnt
/// once for each type. No address goes into the hash, since a garbage collection moves objects.
/// </summary>
internal sealed class Digests(Debuggee debuggee)
{
    private const int MaxObjects = 200, MaxBytes = 16_384, CountAt = 8, Reference = 0;

    private readonly Dictionary<long, Layout> byMethodTable = [];

    /// <summary>A class, since the runtime would compile each collection of a struct at the first stop.</summary>
    private sealed record Part(int Offset, int Size);

    /// <summary>An array repeats its parts for each element, from `Start` on.</summary>
    private sealed record Layout(List<Part> Parts, int Start, int Size, bool IsRepeated);

    public string? Of(Remote value)
    {
        var hash = new HashCode();
        List<long> objects = [];
        try
        {
            if (value.IsReference) objects.Add((long)value.Slot.Target);
            else if (!value.Type.IsRefLike) Add(value.Content.Bytes, PartsOf(value, value.Slot.Address));
            else if (Block.Of(value) is { } span && Primitives.Has(value.Type.Arguments[0].FullName))
            {
                hash.AddBytes(span.Read(MaxBytes));
            }
            for (int index = 0; index < objects.Count; index++) AddObject((ulong)objects[index]);
            return $"{hash.ToHashCode():x}";
        }
        catch (DebuggerException)
        {
            return null;
        }

        void AddObject(ulong address)
        {
            byte[] header = debuggee.Process.Read(address, CountAt + sizeof(int));
            long methodTable = BitConverter.ToInt64(header);
            hash.AddBytes(header.AsSpan(0, CountAt));
            Layout? layout = byMethodTable.GetValueOrDefault(methodTable) ?? LayoutOf(Remote.At(debuggee, address));
            if (layout is null) return;
            byMethodTable[methodTable] = layout;
            int count = layout.IsRepeated ? BitConverter.ToInt32(header, CountAt) : 1;
            hash.Add(count);
            if (layout.Parts is []) return;
            byte[] bytes = debuggee.Process.Read(
                address + (ulong)layout.Start, Math.Min(count, 1 + MaxBytes / layout.Size) * layout.Size);
            if (layout.Parts is [(0, not Reference)]) hash.AddBytes(bytes);
            else for (int at = 0; at < bytes.Length; at += layout.Size) Add(bytes.AsSpan(at), layout.Parts);
        }

        void Add(ReadOnlySpan<byte> bytes, List<Part> parts)
        {
            foreach (var (offset, size) in parts)
            {
                if (size != Reference) hash.AddBytes(bytes.Slice(offset, size));
                else if (BitConverter.ToInt64(bytes[offset..]) is not 0 and var target)
                {
                    if (objects.Count < MaxObjects && !objects.Contains(target)) objects.Add(target);
                    hash.Add(objects.IndexOf(target));
                }
                else hash.Add(MaxObjects);
            }
        }
    }

    /// <summary>Null for an empty array, which has no element to learn from.</summary>
    private static Layout? LayoutOf(Remote value)
    {
        if (value.IsString) return new([new(0, sizeof(char))], CountAt + sizeof(int), sizeof(char), true);
        ulong address = value.Slot.Target;
        if (value.Type.IsArray)
        {
            if (value.Content.ElementCount == 0) return null;
            Remote first = value.Element(0);
            return new(PartsOf(first, first.Slot.Address), (int)(first.Slot.Address - address), first.Slot.Size, true);
        }
        List<Part> parts =
            IsPlain(value.Type) ? [new(CountAt, value.Content.Size)] : FieldsOf(value, address);
        int end = 0;
        foreach (var (offset, size) in parts) end = Math.Max(end, offset + (size == Reference ? sizeof(long) : size));
        return new(parts, 0, end, false);
    }

    private static List<Part> PartsOf(Remote value, ulong origin) =>
        value.IsReference ? [new((int)(value.Slot.Address - origin), Reference)]
        : IsPlain(value.Type) ? [new((int)(value.Slot.Address - origin), value.Slot.Size)]
        : FieldsOf(value, origin);

    private static bool IsPlain(TargetType type) =>
        Primitives.Has(type.FullName) || type.IsEnum || type.Kind is ElementType.Pointer or ElementType.FunctionPointer;

    private static List<Part> FieldsOf(Remote value, ulong origin) =>
        [.. value.Type.Fields.Where(IsContent).SelectMany(field => PartsOf(value.Field(field), origin))];

    /// <summary>
    /// A library's other fields, such as counters and caches, change while its object means the same.
    /// </summary>
    private static bool IsContent(Field field) => !field.IsStatic && (field.Owner.IsUserCode || field.Owner.IsValueType
        || (field.RawName is not ("_version" or "version" or "_keys" or "_values" or "_syncRoot")
            && field.Owner.FullName.Split('.', '`') is ["System", "Collections" or "Tuple", ..] or [['<', ..], ..]
                or [_, _, "StringBuilder" or "MemoryStream"]));
}
