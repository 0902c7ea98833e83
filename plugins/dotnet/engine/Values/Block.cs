namespace Engine.Values;

/// <summary>Items that lie side by side: in part of an array or a string, or where a span points.</summary>
internal sealed record Block(Remote Holder, int Start, int Count)
{
    /// <summary>Null for any other value, and for memory that a manager of the program's provides.</summary>
    public static Block? Of(Remote value) => value.Type.FullName switch
    {
        "[]" => new(value, 0, value.Content.ElementCount),
        "System.Span`1" or "System.ReadOnlySpan`1" => new(value, 0, value["_length"].ToInt()),
        "System.ArraySegment`1" => new(value["_array"], value["_offset"].ToInt(), value["_count"].ToInt()),
        // The top bit of the index says that the array is pinned.
        "System.Memory`1" or "System.ReadOnlyMemory`1"
            when value["_object"]
                is ({ IsNull: true } or { IsString: true } or { Type.IsArray: true }) and var holder =>
            new(holder, value["_index"].ToInt() & int.MaxValue, value["_length"].ToInt()),
        "System.IO.MemoryStream" when value["_origin"].ToInt() is var origin =>
            new(value["_buffer"], origin, value["_length"].ToInt() - origin),
        _ => null,
    };

    public Items Items => Items.Indexed(Count, index =>
        Holder.IsString ? new Constant(Holder.ReadString(Start + index, 1)[0])
        : Holder.Type.IsArray ? Holder.Element(Start + index)
        : InSpan(index));

    /// <summary>The bytes of the first items.</summary>
    public byte[] Read(int limit)
    {
        int count = Math.Min(limit, Count);
        if (count == 0) return [];
        if (Holder.IsString) return System.Text.Encoding.Unicode.GetBytes(Holder.ReadString(Start, count));
        CorValue first = (Holder.Type.IsArray ? Holder.Element(Start) : Holder["_reference"]).Slot;
        return Holder.Debuggee.Process.Read(first.Address, count * first.Size);
    }

    /// <summary>The runtime makes no value of a struct at an address, so only the program can read one.</summary>
    private Value InSpan(int index)
    {
        TargetType type = Holder.Type.Arguments[0];
        if (type.IsValueType && !type.IsEnum && !Primitives.Has(type.FullName)) return new Unevaluated();
        CorValue first = Holder["_reference"].Slot;
        byte[] bytes = Holder.Debuggee.Process.Read(first.Address + (ulong)index * (ulong)first.Size, first.Size);
        if (type.IsEnum) return new Constant(Primitives.Decode(Enums.UnderlyingType(type), bytes), type);
        if (type.IsValueType) return new Constant(Primitives.Decode(type.FullName, bytes));
        return BitConverter.ToUInt64(bytes) is not 0 and var address ? Remote.At(Holder.Debuggee, address)
            : Constant.Null;
    }
}
