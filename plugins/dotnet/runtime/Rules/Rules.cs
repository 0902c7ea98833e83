using System.Diagnostics;
using System.IO.MemoryMappedFiles;
using System.Text;

namespace DebugmcpRuntime;

/// <summary>
/// What a compiled breakpoint calls. The engine's SharedRules sets the slots, and reads the counts and the log.
/// </summary>
public static unsafe class Rules
{
    private const int LogSize = 1 << 20, MaxRecord = LogSize / 2, SlotsAt = LogSize + 2 * sizeof(long);
    private const long Off = 0, Logging = 2;

    private static MemoryMappedViewAccessor? view;
    private static byte* log;
    private static Slot* slots;
    private static int writer;
    /// <summary>Code that a rule calls passes other breakpoints by, as in any evaluation.</summary>
    [ThreadStatic] private static bool isInside;
    [ThreadStatic] private static bool isCounted;

#pragma warning disable CS0649 // The engine writes them.
    private struct Slot
    {
        public long Mode, Operator, Count, IgnoresErrors, Number, Passes, Hits, Unused;
    }
#pragma warning restore CS0649

    private static ref long Written => ref ((long*)(log + LogSize))[0];

    private static ref long Read => ref ((long*)(log + LogSize))[1];

    public static bool Enter(int slot) =>
        slots is not null && Volatile.Read(ref slots[slot].Mode) != Off && !isInside && (isInside = true);

    /// <summary>Counts a pass, and stops for it if the rule says so. True if it is to be logged.</summary>
    public static bool Logs(int slot, bool holds)
    {
        Slot* rule = slots + slot;
        Interlocked.Increment(ref rule->Passes);
        if (holds)
        {
            Interlocked.Increment(ref rule->Hits);
            bool isPicked = Picks(rule, Interlocked.Increment(ref rule->Number));
            if (isPicked && rule->Mode == Logging) return isCounted = true;
            if (isPicked) Tell($"stop {slot}");
        }
        return isInside = false;
    }

    public static void Log(int slot, object?[] values)
    {
        var record = new StringBuilder().Append('[').Append(slot);
        foreach (object? value in values)
        {
            if (LoggedValue.Of(value) is not { } text || record.Length > MaxRecord / 4)
            {
                Fail(slot);
                return;
            }
            record.Append(',').Append(text);
        }
        Append(Encoding.UTF8.GetBytes(record.Append("],").ToString()));
        isInside = isCounted = false;
    }

    /// <summary>Leaves the pass to the host, uncounted.</summary>
    public static void Fail(int slot)
    {
        Slot* rule = slots + slot;
        if (isCounted)
        {
            Interlocked.Decrement(ref rule->Hits);
            Interlocked.Decrement(ref rule->Passes);
        }
        if (isCounted || rule->IgnoresErrors == 0) Tell($"ask {slot}");
        else Interlocked.Increment(ref rule->Passes);
        isInside = isCounted = false;
    }

    internal static void Start(string path)
    {
        var file = new FileStream(path, FileMode.Open, FileAccess.ReadWrite, FileShare.ReadWrite);
        using var mapping = MemoryMappedFile.CreateFromFile(
            file, null, 0, MemoryMappedFileAccess.ReadWrite, HandleInheritability.None, false);
        view = mapping.CreateViewAccessor();
        log = (byte*)view.SafeMemoryMappedViewHandle.DangerousGetHandle();
        slots = (Slot*)(log + SlotsAt);
    }

    /// <summary>The operator is a set of the orders that it takes, or 0 for multiples.</summary>
    private static bool Picks(Slot* rule, long number) =>
        rule->Operator == 0 ? number % rule->Count == 0
            : (rule->Operator & (1L << (1 + number.CompareTo(rule->Count)))) != 0;

    /// <summary>The program stands still until the engine has dealt with it.</summary>
    private static void Tell(string message) => Debugger.Log(0, "debugmcp", message);

    private static void Append(byte[] record)
    {
        while (Interlocked.Exchange(ref writer, 1) != 0) Thread.Yield();
        if (Written + record.Length - Volatile.Read(ref Read) > LogSize) Tell("full 0");
        // It is still full only if the engine has gone.
        if (Written + record.Length - Volatile.Read(ref Read) <= LogSize)
        {
            for (int index = 0; index < record.Length; index++) log[(Written + index) % LogSize] = record[index];
            Volatile.Write(ref Written, Written + record.Length);
        }
        Volatile.Write(ref writer, 0);
    }
}
