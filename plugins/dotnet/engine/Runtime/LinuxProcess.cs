using System.Runtime.InteropServices;

namespace Engine.Runtime;

/// <summary>
/// What the system knows of the program, and the way to catch its runtime before any managed code runs.
/// </summary>
internal sealed class LinuxProcess(int pid)
{
    private const int SigAbort = 6, SigKill = 9, SigCont = 18;
    private const int CreateExclusive = 0xC0, OwnerOnly = 0x180;
    private const uint Exiting = 0x4;
    private const int StartTimeoutMs = 45_000, AbortTimeoutMs = 3000, AbortRetryMs = 20;

    public int Id => pid;

    /// <summary>A dying process loses its memory and its pipes before it is a zombie.</summary>
    public bool IsAlive => Stat() is [_, _, _, _, _, _, var flags, ..] && (uint.Parse(flags) & Exiting) == 0;

    /// <summary>With the id, this names the runtime's pipes and semaphores.</summary>
    private ulong StartTime => ulong.Parse(Stat().ElementAtOrDefault(19) ?? throw EndedEarly());

    public bool IsBlocked(int threadId) => Stat($"/task/{threadId}") is ["S", ..];

    /// <summary>
    /// Lets the process go on, which has stopped itself just before it becomes the program, and attaches in time.
    /// </summary>
    public void CatchRuntime(Action attach)
    {
        WaitUntil(() => Stat() is ["T" or "t", ..]);
        Handshake(attach, CreateExclusive);
    }

    /// <summary>The plugin has made the semaphores, and the runtime waits at them.</summary>
    public void CatchHeldRuntime(Action attach) => Handshake(attach, flags: 0);

    private void Handshake(Action attach, int flags)
    {
        string suffix = $"{pid:x8}{StartTime:x16}";
        using var started = new NamedSemaphore($"/clrst{suffix}", flags);
        using var mayContinue = new NamedSemaphore($"/clrco{suffix}", flags);
        if (flags == CreateExclusive) kill(pid, SigCont);
        WaitUntil(started.TryWait);
        attach();
        mayContinue.Post();
    }

    public (string Folder, nint BaseAddress) FindRuntime()
    {
        string line = File.ReadLines($"/proc/{pid}/maps")
            .FirstOrDefault(each => each.EndsWith("/libcoreclr.so", StringComparison.Ordinal))
            ?? throw new DebuggerException(
                "It has no .NET runtime loaded: it is not a .NET program, or it is a single-file or native build");
        return (
            Path.GetDirectoryName(line[line.IndexOf('/')..])!, (nint)Convert.ToUInt64(line[..line.IndexOf('-')], 16));
    }

    /// <summary>Without this check, an attach would wait ten seconds to fail.</summary>
    public void RequireDebugPipe()
    {
        string pipe = Path.Combine(Path.GetTempPath(), $"clr-debug-pipe-{pid}-{StartTime}-in");
        if (Path.Exists(pipe)) return;
        throw new DebuggerException(
            $"Its runtime offers no debugger pipe ({pipe}). "
            + "It may run with DOTNET_EnableDiagnostics=0, or in a container");
    }

    /// <summary>
    /// The runtime's handler cleans up after the first signal, and leaves the next to end the process.
    /// </summary>
    public void Abort()
    {
        for (long deadline = Environment.TickCount64 + AbortTimeoutMs; IsAlive; Thread.Sleep(AbortRetryMs))
        {
            kill(pid, Environment.TickCount64 < deadline ? SigAbort : SigKill);
        }
    }

    public void Kill() => kill(pid, SigKill);

    /// <summary>Neither a stop of another's child nor its end can be waited for, so this polls.</summary>
    private void WaitUntil(Func<bool> condition)
    {
        for (long deadline = Environment.TickCount64 + StartTimeoutMs; !condition(); Thread.Sleep(1))
        {
            if (!IsAlive) throw EndedEarly();
            if (Environment.TickCount64 > deadline)
            {
                throw new DebuggerException("The program's runtime did not ask for a debugger");
            }
        }
    }

    /// <summary>The fields after the command's name, which can hold anything. None if the process is gone.</summary>
    private string[] Stat(string part = "")
    {
        try
        {
            string stat = File.ReadAllText($"/proc/{pid}{part}/stat");
            return stat[(stat.LastIndexOf(')') + 2)..].Split(' ');
        }
        catch (IOException)
        {
            return [];
        }
    }

    private static DebuggerException EndedEarly() => new("The program ended before its runtime could be debugged");

    private sealed class NamedSemaphore(string name, int flags) : IDisposable
    {
        private readonly nint handle = sem_open(name, flags, OwnerOnly, 0) is not 0 and var opened
            ? opened
            : throw new DebuggerException(
                $"Could not open a semaphore in /dev/shm: {Marshal.GetLastPInvokeErrorMessage()}");

        public bool TryWait() => sem_trywait(handle) == 0;

        public void Post() => sem_post(handle);

        public void Dispose()
        {
            sem_close(handle);
            if (flags == CreateExclusive) sem_unlink(name);
        }
    }

    [DllImport("libc")] private static extern int kill(int pid, int signal);
    [DllImport("libc", SetLastError = true)] private static extern nint sem_open(
        string name, int flags, uint mode, uint value);
    [DllImport("libc")] private static extern int sem_trywait(nint semaphore);
    [DllImport("libc")] private static extern int sem_post(nint semaphore);
    [DllImport("libc")] private static extern int sem_close(nint semaphore);
    [DllImport("libc")] private static extern int sem_unlink(string name);
}
