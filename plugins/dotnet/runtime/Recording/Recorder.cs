using System.Text;

namespace DebugmcpRuntime;

/// <summary>
/// The recording of this process: its file, and the gate through which one thread at a time writes to it.
/// </summary>
internal static class Recorder
{
    private const int WakeBeforeDeadlineMs = 400;

    private static readonly HashSet<int> declaredFiles = [];
    private static EventFile? file;
    private static string[] settings = [];
    private static int holder;
    private static bool hasFailed, hasToldOfLimit;

    public static bool IsFull => file is { IsFull: true } || Tests.KeptEvents > Tests.MaxEvents;

    public static void Start(string[] given)
    {
        settings = given;
        Table.Load(settings[0]);
        AppDomain domain = AppDomain.CurrentDomain;
        domain.FirstChanceException += (_, raised) => Call.NoteRaised(raised.Exception);
        domain.UnhandledException += (_, raised) => Guard(() =>
        {
            if (raised.ExceptionObject is not Exception exception) return;
            Call.EndAllBy(exception);
            Write(Failures.Describe(exception, 0));
            End();
        });
        domain.ProcessExit += (_, _) => Guard(End);
        long wait = long.Parse(settings[2]) - WakeBeforeDeadlineMs - DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();
        new Thread(() =>
        {
            Thread.Sleep((int)Math.Clamp(wait, 0, int.MaxValue));
            Guard(() =>
            {
                Tests.KeepOpen();
                Budget.ReviveBriefly();
            });
        })
        { IsBackground = true, Name = "debugmcp" }.UnsafeStart();
    }

    /// <summary>
    /// False if this thread holds the gate, as when loading a type runs a handler of the program's. A lock would take
    /// an interrupt that is meant for the program.
    /// </summary>
    public static bool Enter()
    {
        int thread = Environment.CurrentManagedThreadId;
        if (holder == thread) return false;
        while (Interlocked.CompareExchange(ref holder, thread, 0) != 0) Thread.Yield();
        return true;
    }

    public static void Leave() => Volatile.Write(ref holder, 0);

    public static void Guard(Action work) => Guard(work, static action => action());

    /// <summary>A fault of the recorder's must not reach the program.</summary>
    public static void Guard<T>(T state, Action<T> work)
    {
        if (!Enter()) return;
        try
        {
            work(state);
        }
        catch (Exception fault)
        {
            if (!hasFailed)
            {
                Notice($"Some events are missing, as the recorder met {fault.GetType().Name}: {fault.Message}");
            }
            hasFailed = true;
        }
        finally
        {
            Leave();
        }
    }

    public static void Write(StringBuilder text)
    {
        if (text.Length < 1024)
        {
            Span<char> flat = stackalloc char[text.Length];
            text.CopyTo(0, flat, flat.Length);
            Write(flat);
        }
        else Write(text.ToString());
    }

    public static void Write(ReadOnlySpan<char> text)
    {
        if (file is null && !Open()) return;
        file!.Write(text);
        if (hasToldOfLimit || !IsFull) return;
        hasToldOfLimit = true;
        Notice("The recording is full, so later calls and lines are missing");
    }

    public static void Declare(Function function)
    {
        if (function.IsDeclared) return;
        function.IsDeclared = true;
        if (function.Outer > 0) Declare(Table.Functions[function.Outer]);
        if (declaredFiles.Add(function.File))
        {
            Write($"[\"file\",{function.File},{Json.Quote(Table.Files[function.File])}]\n");
        }
        Write(function.Declarations);
    }

    private static void Notice(string reason) => Write($"[\"notice\",{{\"reason\":{Json.Quote(reason)}}}]\n");

    private static bool Open()
    {
        long now = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds();
        int pid = Environment.ProcessId;
        try
        {
            file = new EventFile(Path.Combine(settings[1], $"dotnet-{pid}-{now}.events"), long.Parse(settings[3]));
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            // The run has ended, and this process has outlived it.
            return false;
        }
        file.Write($"[\"recording\",1,{{\"language\":\"dotnet\",\"name\":{Json.Quote(settings[4])},\"pid\":{pid},\"startedAt\":{now}}}]\n");
        return true;
    }

    private static void End()
    {
        if (file is null) return;
        Tests.KeepOpen();
        Budget.CountDropped();
        Write("[\"end\"]\n");
    }
}
