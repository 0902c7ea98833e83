using System.IO.MemoryMappedFiles;

namespace Engine.Control;

/// <summary>
/// The memory through which rules that are compiled into the program are set and heard. The runtime's Rules has the
/// other end.
/// </summary>
internal sealed class SharedRules
{
    private const int LogSize = 1 << 20, WrittenAt = LogSize, ReadAt = WrittenAt + sizeof(long), SlotsAt = ReadAt
        + sizeof(long);
    private const int SlotSize = 8 * sizeof(long);
    private const int Off = 0, Stopping = 1, Logging = 2;

    private readonly MemoryMappedViewAccessor view;
    private readonly List<Slot> slots;

    public SharedRules(JsonNode given)
    {
        var file = new FileStream((string)given["file"]!, FileMode.Open, FileAccess.ReadWrite, FileShare.ReadWrite);
        file.SetLength(SlotsAt + (int)given["count"]! * SlotSize);
        view = MemoryMappedFile.CreateFromFile(
            file, null, 0, MemoryMappedFileAccess.ReadWrite, HandleInheritability.None, false)
            .CreateViewAccessor();
        slots = [.. given["rules"]!.AsArray()
            .Select(each => new Slot((int)each!["slot"]!, (string)each["file"]!, (int)each["line"]!, new Rule(each)))];
    }

    private enum Field { Mode, Operator, Count, IgnoresErrors, Number, Passes, Hits }

    private sealed record Slot(int Index, string File, int Line, Rule Compiled)
    {
        public UserBreakpoint? Breakpoint { get; set; }

        public Rule? Rule { get; set; }

        /// <summary>The program's own counts, which only it writes, as they were last read.</summary>
        public (long Passes, long Hits) Seen { get; set; }
    }

    public UserBreakpoint? BreakpointIn(int index) => slots.Find(slot => slot.Index == index)?.Breakpoint;

    /// <summary>Switches on the compiled rules that the breakpoints still have, and the others off.</summary>
    public void Assign(List<UserBreakpoint> breakpoints)
    {
        foreach (UserBreakpoint breakpoint in breakpoints) breakpoint.IsCompiled = false;
        foreach (Slot slot in slots)
        {
            slot.Breakpoint = breakpoints.Find(each =>
                each.File == slot.File && each.Line == slot.Line && each.Rule is { } rule
                    && rule.Condition == slot.Compiled.Condition
                && (rule.Logged is null || rule.Logged.SequenceEqual(slot.Compiled.Logged ?? [])));
            if (slot.Breakpoint is not null) slot.Breakpoint.IsCompiled = true;
            if (slot.Rule == slot.Breakpoint?.Rule) continue;
            Write(slot, Field.Mode, Off);
            if ((slot.Rule = slot.Breakpoint?.Rule) is not { } next) continue;
            Write(slot, Field.Operator,
                "<=>".Select((sign, order) => next.Operator.Contains(sign) ? 1 << order : 0).Sum());
            Write(slot, Field.Count, next.Count);
            Write(slot, Field.IgnoresErrors, next.IgnoresErrors ? 1 : 0);
            Write(slot, Field.Number, next.EarlierHits + next.Hits);
            Write(slot, Field.Mode, next.Logged is null ? Stopping : Logging);
        }
    }

    /// <summary>Adds the program's passes to the rules, and returns what it has logged.</summary>
    public JsonArray Collect()
    {
        foreach (Slot slot in slots)
        {
            long hits = view.ReadInt64(PlaceOf(slot, Field.Hits)), passes = view.ReadInt64(PlaceOf(slot, Field.Passes));
            if (slot.Rule is { } rule)
            {
                (rule.Passes, rule.Hits) = (rule.Passes + passes - slot.Seen.Passes, rule.Hits + hits - slot.Seen.Hits);
            }
            slot.Seen = (passes, hits);
        }
        long read = view.ReadInt64(ReadAt), written = view.ReadInt64(WrittenAt);
        if (read == written) return [];
        // Each record ends with a comma.
        byte[] text = new byte[1 + written - read];
        int beforeEnd = (int)Math.Min(written - read, LogSize - read % LogSize);
        view.ReadArray(read % LogSize, text, 1, beforeEnd);
        view.ReadArray(0, text, 1 + beforeEnd, text.Length - 1 - beforeEnd);
        view.Write(ReadAt, written);
        (text[0], text[^1]) = ((byte)'[', (byte)']');
        JsonArray hitsLogged = JsonNode.Parse(text)!.AsArray();
        foreach (JsonNode? hit in hitsLogged) hit![0] = slots.Find(slot => slot.Index == (int)hit[0]!)?.Rule?.Key ?? "";
        return hitsLogged;
    }

    private static long PlaceOf(Slot slot, Field field) => SlotsAt + slot.Index * SlotSize + (int)field * sizeof(long);

    private void Write(Slot slot, Field field, long value) => view.Write(PlaceOf(slot, field), value);
}
