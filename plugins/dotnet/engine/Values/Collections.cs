namespace Engine.Values;

/// <summary>A collection's items from any position on. Those of a map are <see cref="Pair"/>s.</summary>
internal sealed record Items(int Count, Func<int, IEnumerable<Value>> From, bool IsMap = false)
{
    /// <summary>For an array of several dimensions.</summary>
    public int[]? Dimensions { get; init; }

    public static Items Indexed(int count, Func<int, Value> at) =>
        new(count, start => Enumerable.Range(start, Math.Max(0, count - start)).Select(at));

    public string LabelAt(int position)
    {
        int[] indexes = Dimensions is null ? [position] : new int[Dimensions.Length];
        for (int axis = (Dimensions?.Length ?? 0) - 1; axis >= 0; axis--)
        {
            (position, indexes[axis]) = Math.DivRem(position, Dimensions![axis]);
        }
        return $"[{string.Join(", ", indexes)}]";
    }
}

/// <summary>Reads the framework's collections from their fields, so that no code has to run in the program.</summary>
internal static class Collections
{
    private const string Generic = "System.Collections.Generic.", Immutable = "System.Collections.Immutable.Immutable";

    /// <summary>Null for anything else.</summary>
    public static Items? ItemsOf(Value value) => value switch
    {
        Sequence sequence => Items.Indexed(sequence.ToList().Count, index => sequence.ToList()[index]),
        Remote { IsNull: false, Type.IsArray: true } array => OfArray(array),
        Remote { IsNull: false } remote =>
            remote.Type.Lineage.Select(type => ReadAs(type, remote)).FirstOrDefault(items => items is not null),
        _ => null,
    };

    private static Items? ReadAs(TargetType type, Remote value) => type.FullName switch
    {
        Generic + "List`1" or "System.Collections.ArrayList" =>
            Items.Indexed(value["_size"].ToInt(), value["_items"].Element),
        Generic + "Dictionary`2" =>
            Hashed(value, "next", entry => new Pair(entry["key"], entry["value"])) with { IsMap = true },
        Generic + "Dictionary`2.KeyCollection" => Hashed(value["_dictionary"], "next", entry => entry["key"]),
        Generic + "Dictionary`2.ValueCollection" => Hashed(value["_dictionary"], "next", entry => entry["value"]),
        Generic + "HashSet`1" => Hashed(value, "Next", entry => entry["Value"]),
        Generic + "Queue`1" => Queued(value["_array"], value["_head"].ToInt(), value["_size"].ToInt()),
        Generic + "Stack`1" => Stacked(value["_array"], value["_size"].ToInt()),
        Generic + "LinkedList`1" =>
            Walked(value["count"].ToInt(), Chain(value["head"], "next").Select(node => node["item"])),
        Generic + "SortedSet`1" => Walked(value["count"].ToInt(), InOrder(value["root"])),
        Generic + "SortedDictionary`2" =>
            Walked(value["_set"]["count"].ToInt(), InOrder(value["_set"]["root"]).Select(pair => AsPair(pair)))
                with { IsMap = true },
        Generic + "SortedList`2" =>
            Items.Indexed(
                value["_size"].ToInt(),
                at => new Pair(value["keys"].Element(at), value["values"].Element(at))) with { IsMap = true },
        "System.Collections.Concurrent.ConcurrentDictionary`2" => Concurrent(value["_tables"]),
        "System.Collections.Concurrent.ConcurrentQueue`1" => Segmented(value["_head"]),
        Immutable + "Array`1" => ItemsOf(value["array"]),
        "System.Collections.ObjectModel.Collection`1" => ItemsOf(value["items"]),
        "System.Collections.ObjectModel.ReadOnlyCollection`1" => ItemsOf(value["list"]),
        "System.Collections.ObjectModel.ReadOnlyDictionary`2" =>
            (value.FieldNamed("m_dictionary") ?? value.FieldNamed("_dictionary")) is { } inner ? ItemsOf(inner) : null,
        "<>z__ReadOnlyArray`1" or "<>z__ReadOnlyList`1" => ItemsOf(value["_items"]),
        "<>z__ReadOnlySingleElementList`1" => Items.Indexed(1, _ => value["_item"]),
        "System.Span`1" or "System.ReadOnlySpan`1" or "System.Memory`1" or "System.ReadOnlyMemory`1"
            or "System.ArraySegment`1" => Block.Of(value)?.Items,
        "System.Linq.Grouping`2" => Items.Indexed(value["_count"].ToInt(), value["_elements"].Element),
        "System.Linq.Lookup`2" => Walked(value["_count"].ToInt(), Chain(value["_lastGrouping"], "_next").Skip(1)),
        Generic + "PriorityQueue`2" => Items.Indexed(value["_size"].ToInt(), value["_nodes"].Element),
        Generic + "OrderedDictionary`2" =>
            Items.Indexed(value["_count"].ToInt(), at => AsPair(value["_entries"].Element(at), "Key", "Value"))
                with { IsMap = true },
        Immutable + "List`1" or Immutable + "SortedSet`1" =>
            Walked(value["_root"]["_count"].ToInt(), Nodes(value["_root"]).Select(node => node["_key"])),
        Immutable + "SortedDictionary`2" =>
            Walked(value["_count"].ToInt(), Nodes(value["_root"]).Select(node => AsPair(node, "_key", "_value")))
                with { IsMap = true },
        Immutable + "HashSet`1" => Walked(value["_count"].ToInt(), Bucketed(value)),
        Immutable + "Dictionary`2" =>
            Walked(value["_count"].ToInt(), Bucketed(value).Select(pair => AsPair(pair))) with { IsMap = true },
        _ => null,
    };

    private static Items OfArray(Remote array) => Items.Indexed(array.Content.ElementCount, array.Element) with
    {
        Dimensions = array.Type.Kind == ElementType.Array ? array.Content.Dimensions : null,
    };

    private static Items Queued(Remote array, int head, int size) =>
        Items.Indexed(size, index => array.Element((head + index) % array.Content.ElementCount));

    private static Items Stacked(Remote array, int size) =>
        Items.Indexed(size, index => array.Element(size - 1 - index));

    private static Items Walked(int count, IEnumerable<Value> all) => new(count, start => all.Take(count).Skip(start));

    private static Items Hashed(Remote table, string link, Func<Remote, Value> read)
    {
        int used = table["_count"].ToInt(), free = table["_freeCount"].ToInt();
        Remote entries = table["_entries"];
        if (free == 0) return Items.Indexed(used, index => read(entries.Element(index)));
        return new Items(
            used - free,
            start =>
                LivePositions(entries, used, link).Skip(start).Select(position => read(entries.Element(position))));
    }

    /// <summary>A removed entry has a link below -1. The links are read in bulk, as there can be millions.</summary>
    private static IEnumerable<int> LivePositions(Remote entries, int used, string link)
    {
        const int entriesPerRead = 4096;
        for (int start = 0; start < used; start += entriesPerRead)
        {
            Remote first = entries.Element(start);
            int size = first.Slot.Size, count = Math.Min(entriesPerRead, used - start);
            int offset = (int)(first[link].Slot.Address - first.Slot.Address);
            byte[] bytes = entries.Debuggee.Process.Read(first.Slot.Address, count * size);
            for (int index = 0; index < count; index++)
            {
                if (BitConverter.ToInt32(bytes, index * size + offset) >= -1) yield return start + index;
            }
        }
    }

    private static Items Concurrent(Remote tables)
    {
        int count = Elements(tables["_countPerLock"]).Sum(each => each.ToInt());
        IEnumerable<Remote> nodes = Elements(tables["_buckets"]).SelectMany(bucket => Chain(bucket["_node"], "_next"));
        return Walked(count, nodes.Select(node => new Pair(node["_key"], node["_value"]))) with { IsMap = true };
    }

    /// <summary>Each segment is a ring. One that takes no more items has had its tail moved on by two laps.</summary>
    private static Items Segmented(Remote first)
    {
        var segments = (
            from segment in Chain(first, "_nextSegment")
            let slots = segment["_slots"]
            let length = slots.Content.ElementCount
            let head = segment["_headAndTail"]["Head"].ToInt()
            let span = segment["_headAndTail"]["Tail"].ToInt() - head
            select Items.Indexed(
                span >= 2 * length ? span - 2 * length : span, index => Enqueued(slots, head + index))).ToList();
        return Walked(segments.Sum(segment => segment.Count), segments.SelectMany(segment => segment.From(0)));
    }

    private static Value Enqueued(Remote slots, int position)
    {
        Remote slot = slots.Element(position & (slots.Content.ElementCount - 1));
        return slot["SequenceNumber"].ToInt() == position + 1 ? slot["Item"] : new Description("<being added>");
    }

    private static IEnumerable<Remote> Elements(Remote array) =>
        Enumerable.Range(0, array.Content.ElementCount).Select(array.Element);

    private static Pair AsPair(Remote pair, string key = "key", string value = "value") => new(pair[key], pair[value]);

    /// <summary>Of an immutable tree, in order. Its leaves are an empty node, which has no children.</summary>
    private static IEnumerable<Remote> Nodes(Remote node)
    {
        if (node.IsNull || node["_left"].IsNull) yield break;
        foreach (Remote each in Nodes(node["_left"]).Append(node).Concat(Nodes(node["_right"]))) yield return each;
    }

    private static IEnumerable<Remote> Bucketed(Remote table) => Nodes(table["_root"]).SelectMany(node =>
        Nodes(node["_value"]["_additionalElements"]).Select(each => each["_key"])
            .Prepend(node["_value"]["_firstValue"]));

    private static IEnumerable<Remote> Chain(Remote node, string link)
    {
        const int linksPerHandle = 64;
        for (int walked = 1; !node.IsNull; node = node[link], walked++)
        {
            // A node is found again through all before it. A handle now and then keeps that from overflowing our stack.
            if (walked % linksPerHandle == 0) node = (Remote)node.Outlast(node.Debuggee.StopHandles);
            yield return node;
        }
    }

    private static IEnumerable<Remote> InOrder(Remote node)
    {
        if (node.IsNull) yield break;
        foreach (Remote item in InOrder(node["<Left>k__BackingField"])) yield return item;
        yield return node["<Item>k__BackingField"];
        foreach (Remote item in InOrder(node["<Right>k__BackingField"])) yield return item;
    }
}
