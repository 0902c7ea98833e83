using System.Runtime.InteropServices;

namespace Engine.Interop;

/// <summary>ICorDebug.</summary>
internal sealed unsafe class CorDebug(nint pointer) : ComObject(pointer)
{
    private const int InterfaceVersion = 4;
    private static readonly Guid Id = new("3D6F5F61-7538-11D3-8D5B-00104B35E7EF");

    /// <summary>Loads the debugger library that belongs to the program's own runtime.</summary>
    public static CorDebug Create(string runtimeFolder, int pid, nint runtimeBase)
    {
        nint library = NativeLibrary.Load(Path.Combine(runtimeFolder, "libmscordbi.so"));
        // Only Windows calls this by itself, and the library hangs without it.
        var start = (delegate* unmanaged<nint, int, nint, int>)NativeLibrary.GetExport(library, "DllMain");
        if (start(library, 1, 0) == 0) throw new DebuggerException($"libmscordbi.so in {runtimeFolder} did not start");

        var create = (delegate* unmanaged<int, int, nint, nint*, int>)
            NativeLibrary.GetExport(library, "CoreCLRCreateCordbObject");
        nint unknown;
        CorException.Check(create(InterfaceVersion, pid, runtimeBase, &unknown));
        return new CorDebug(new CorDebug(unknown).Query(Id));
    }

    public CorProcess Attach(int pid, nint callbacks)
    {
        Call(3); // Initialize
        Call(5, callbacks); // SetManagedHandler
        return new CorProcess(Get(8, pid, 0));
    }
}

/// <summary>ICorDebugProcess.</summary>
internal sealed unsafe class CorProcess(nint pointer) : ComObject(pointer)
{
    private static readonly Guid Process5 = new("21E9D9C0-FCB8-11DF-8CFF-0800200C9A66");
    private static readonly Guid Process8 = new("2E6F28C1-85EB-4141-80AD-0A90944B9639");

    public bool HasQueuedCallbacks => Get(6, 0) != 0;

    public void Stop() => Call(3);

    public void Continue() => Call(4);

    public void SuspendAllBut(CorThread thread) => Call(8, 1, thread.Pointer);

    public void ResumeAllThreads() => Call(8, 0, 0);

    public void Detach() => Call(9);

    public void EnableLogMessages() => Call(24, 1);

    /// <summary>Whether the runtime tells of a throw before its search has reached the user's code.</summary>
    public void ReportEveryThrow(bool isOn) => As(Process8).Call(3, isOn ? 1 : 0);

    /// <summary>The type whose method table is at that address.</summary>
    public CorType TypeAt(nint methodTable) => new(As(Process5).Get(10, methodTable, 0));

    public CorValue ObjectAt(ulong address) => new(As(Process5).Get(6, (nint)address));

    public byte[] Read(ulong address, int size)
    {
        var bytes = new byte[size];
        nint done;
        fixed (byte* buffer = bytes)
        {
            if (size > 0) Call(21, (nint)address, size, (nint)buffer, (nint)(&done));
        }
        return bytes;
    }
}
