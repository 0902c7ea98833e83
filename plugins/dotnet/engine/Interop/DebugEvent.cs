namespace Engine.Interop;

/// <summary>
/// A callback from the runtime. The program stands still until each has been answered by one Continue.
/// </summary>
internal abstract record DebugEvent;

internal sealed record BreakpointHit(CorThread Thread, CorBreakpoint Breakpoint) : DebugEvent;

internal sealed record BreakpointFailed(CorBreakpoint Breakpoint) : DebugEvent;

internal sealed record StepCompleted(CorThread Thread, CorStepper Stepper, bool IsAtHandler) : DebugEvent;

/// <summary>The program called Debugger.Break.</summary>
internal sealed record BreakCalled(CorThread Thread) : DebugEvent;

internal sealed record ExceptionRaised(CorThread Thread, ExceptionStage Stage) : DebugEvent;

internal sealed record EvalEnded(CorThread Thread, CorEval Eval, bool Threw) : DebugEvent;

internal sealed record ThreadStarted(CorThread Thread) : DebugEvent;

internal sealed record ThreadEnded(CorThread Thread) : DebugEvent;

internal sealed record ModuleLoaded(CorModule Module) : DebugEvent;

internal sealed record ModuleUnloaded(CorModule Module) : DebugEvent;

/// <summary>From a rule that is compiled into the program.</summary>
internal sealed record RuleAsked(CorThread Thread, string Message) : DebugEvent;

internal sealed record MessageLogged(string Text) : DebugEvent
{
    /// <summary>Under a debugger, Microsoft.Extensions.Logging repeats here what it prints on the console.</summary>
    public bool IsFromLogger =>
        Text.Split(": ", 3) is [_, "Trace" or "Debug" or "Information" or "Warning" or "Error" or "Critical", _];
}

internal sealed record DebuggerFailed(Status Code) : DebugEvent;

/// <summary>The one event that takes no Continue.</summary>
internal sealed record ProcessExited : DebugEvent;

internal sealed record OtherEvent : DebugEvent;

/// <summary>CorDebugExceptionCallbackType.</summary>
internal enum ExceptionStage
{
    Thrown = 1,
    ReachedUserCode,
    HandlerFound,
    Unhandled,
}
