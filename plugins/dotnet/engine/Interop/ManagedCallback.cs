using System.Runtime.InteropServices;
using static Engine.Interop.ComObject;

namespace Engine.Interop;

/// <summary>
/// The COM object that the runtime calls back, on a thread of its own. It only passes events on, and lives for ever.
/// </summary>
internal static unsafe class ManagedCallback
{
    private const int StepToHandler = 4;
    private static readonly Guid UnknownId = new("00000000-0000-0000-C000-000000000046");
    private static readonly Guid FirstId = new("3D6F5F60-7538-11D3-8D5B-00104B35E7EF");
    private static readonly Guid SecondId = new("250E5EEA-DB5C-4C76-B6F3-8C46F12E3203");
    private static readonly List<Method> Methods = [];
    private static nint first, second;

    private delegate int Method(nint self, nint a, nint b, nint c, nint d, nint e);

    public static nint Create(Action<DebugEvent> post)
    {
        second = Implement(slots: 11, post, ReadSecond);
        return first = Implement(slots: 29, post, ReadFirst);
    }

    /// <summary>ICorDebugManagedCallback. Its Exception only repeats the second interface's.</summary>
    private static DebugEvent ReadFirst(int slot, nint b, nint c, nint d, nint e) => slot switch
    {
        3 => new BreakpointHit(new(Retain(b)), new(Retain(c))),
        4 => new StepCompleted(new(Retain(b)), new(Retain(c)), IsAtHandler: (int)d == StepToHandler),
        5 => new BreakCalled(new(Retain(b))),
        7 or 8 => new EvalEnded(new(Retain(b)), new(Retain(c)), Threw: slot == 8),
        10 => new ProcessExited(),
        11 => new ThreadStarted(new(Retain(b))),
        12 => new ThreadEnded(new(Retain(b))),
        13 => new ModuleLoaded(new(Retain(b))),
        14 => new ModuleUnloaded(new(Retain(b))),
        17 => new DebuggerFailed((Status)(int)b),
        18 when Marshal.PtrToStringUni(d) == "debugmcp" =>
            new RuleAsked(new(Retain(b)), Marshal.PtrToStringUni(e) ?? ""),
        18 => new MessageLogged(Marshal.PtrToStringUni(e) ?? ""),
        28 => new BreakpointFailed(new(Retain(c))),
        _ => new OtherEvent(),
    };

    /// <summary>ICorDebugManagedCallback2.</summary>
    private static DebugEvent ReadSecond(int slot, nint b, nint c, nint d, nint e) =>
        slot == 7 ? new ExceptionRaised(new(Retain(b)), (ExceptionStage)(int)e) : new OtherEvent();

    private static nint Implement(
        int slots, Action<DebugEvent> post, Func<int, nint, nint, nint, nint, DebugEvent> read)
    {
        // The object is one pointer, to the vtable that follows it.
        var memory = (nint*)NativeMemory.Alloc((nuint)(1 + slots), (nuint)sizeof(nint));
        memory[0] = (nint)(memory + 1);
        for (int index = 0; index < slots; index++)
        {
            int slot = index;
            Method method = slot switch
            {
                0 => (_, id, result, _, _, _) => QueryInterface(*(Guid*)id, (nint*)result),
                1 or 2 => (_, _, _, _, _, _) => 1,
                _ => Report,
            };
            Methods.Add(method);
            memory[1 + slot] = Marshal.GetFunctionPointerForDelegate(method);

            int Report(nint self, nint a, nint b, nint c, nint d, nint e)
            {
                post(read(slot, b, c, d, e));
                return 0;
            }
        }
        return (nint)memory;
    }

    private static int QueryInterface(Guid id, nint* result)
    {
        *result = id == FirstId || id == UnknownId ? first : id == SecondId ? second : 0;
        return *result == 0 ? unchecked((int)Status.NoInterface) : 0;
    }
}
