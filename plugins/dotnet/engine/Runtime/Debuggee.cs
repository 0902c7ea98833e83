namespace Engine.Runtime;

/// <summary>The program under the debugger: its threads, modules and types, and whether it may run.</summary>
internal sealed class Debuggee
{
    private readonly CorDebug root;
    private readonly Dictionary<int, (List<CorFrame> Frames, IEnumerator<CorFrame> Further)> walks = [];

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
        Digests = new Digests(this);
    }

    public LinuxProcess Native { get; }

    public CorProcess Process { get; }

    public ModuleCatalog Modules { get; } = new();

    public TypeCatalog Types { get; }

    public Digests Digests { get; }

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
            ? WalkOnce(thread).SkipWhile(frame => frame.StackAddress < start)
            : WalkOnce(thread);

    /// <summary>A walk is the dearest part of a stop, so its frames are kept until the program runs.</summary>
    private IEnumerable<CorFrame> WalkOnce(CorThread thread)
    {
        if (!walks.TryGetValue(thread.Id, out var walk)) walks[thread.Id] = walk = ([], thread.Walk().GetEnumerator());
        for (int index = 0; index < walk.Frames.Count || Extend(); index++) yield return walk.Frames[index];

        bool Extend()
        {
            try
            {
                if (!walk.Further.MoveNext()) return false;
            }
            catch (CorException)
            {
                walks.Remove(thread.Id);
                throw;
            }
            walk.Frames.Add(walk.Further.Current);
            return true;
        }
    }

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
        ForgetReads();
        if (!HasExited) Process.Continue();
    }

    public void ReleaseDownTo(int kept)
    {
        while (holds > kept) Release();
    }

    /// <summary>Call after writing to the program.</summary>
    public void ForgetReads()
    {
        Epoch++;
        walks.Clear();
    }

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
