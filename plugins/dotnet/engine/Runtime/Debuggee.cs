namespace Engine.Runtime;

/// <summary>The program under the debugger: its threads, modules and types, and whether it may run.</summary>
internal sealed class Debuggee
{
    private readonly CorDebug root;

    /// <summary>The runtime counts stops, and runs when each has had its Continue.</summary>
    private int holds;

    public Debuggee(LinuxProcess native, Mailbox mailbox)
    {
        var (folder, baseAddress) = native.FindRuntime();
        native.RequireDebugPipe();
        root = CorDebug.Create(folder, native.Id, baseAddress);
        Process = root.Attach(native.Id, ManagedCallback.Create(mailbox.Post));
        Native = native;
        Types = new TypeCatalog(Modules);
    }

    public LinuxProcess Native { get; }

    public CorProcess Process { get; }

    public ModuleCatalog Modules { get; } = new();

    public TypeCatalog Types { get; }

    public Dictionary<int, CorThread> Threads { get; } = [];

    /// <summary>Frames and values that were read in an earlier epoch must be read again.</summary>
    public int Epoch { get; private set; }

    public bool HasExited { get; set; }

    public bool IsHeld => holds > 0;

    /// <summary>The handles that last as long as the current stop.</summary>
    public Handles StopHandles { get; } = new();

    /// <summary>
    /// The threads that are inside an evaluation that could not be ended, with the stack address where it began.
    /// </summary>
    public Dictionary<int, ulong> StuckThreads { get; } = [];

    /// <summary>Main's thread comes first.</summary>
    public IEnumerable<int> ThreadIds => Threads.Keys.OrderBy(id => id == Native.Id ? 0 : id);

    public CorThread Thread(int id) =>
        Threads.GetValueOrDefault(id) ?? throw new DebuggerException($"There is no thread {id}");

    /// <summary>The program's own frames, without those of an evaluation.</summary>
    public IEnumerable<CorFrame> Walk(CorThread thread) =>
        StuckThreads.TryGetValue(thread.Id, out ulong start)
            ? thread.Walk().SkipWhile(frame => frame.StackAddress < start)
            : thread.Walk();

    /// <summary>Counts the stop that a callback brings.</summary>
    public void NoteHold() => holds++;

    public void Hold()
    {
        Process.Stop();
        holds++;
    }

    public void Release()
    {
        holds--;
        Epoch++;
        if (!HasExited) Process.Continue();
    }

    public void ReleaseDownTo(int kept)
    {
        while (holds > kept) Release();
    }

    /// <summary>Call after writing to the program.</summary>
    public void ForgetReads() => Epoch++;

    public void WhileHeld(Action work) => WhileHeld(() =>
    {
        work();
        return 0;
    });

    /// <summary>For work that needs the program to stand still, whether or not it is paused.</summary>
    public T WhileHeld<T>(Func<T> work)
    {
        if (IsHeld || HasExited) return work();
        Hold();
        try
        {
            return work();
        }
        finally
        {
            Release();
        }
    }
}
