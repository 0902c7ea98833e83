using Engine.Control;
using Engine.Inspection;

namespace Engine;

/// <summary>One DAP session: takes requests and events in turn, and routes each to the part that serves it.</summary>
internal sealed class Session(Wire wire, Mailbox mailbox, JitProfile? profile)
{
    private const int AttachTimeoutMs = 30_000;

    private static readonly string[] Capabilities =
    [
        "supportsConfigurationDoneRequest", "supportsFunctionBreakpoints", "supportsExceptionInfoRequest",
        "supportsSetExpression", "supportsLoadedSourcesRequest", "supportsResumeStep", "supportsRules",
    ];

    private Debuggee? debuggee;
    private Execution? execution;
    private Inspector? inspector;
    private bool isAttached, isConfigured;
    /// <summary>A file that exists while the engine is attached, so that the plugin can release the program.</summary>
    private string? marker;

    private Debuggee Debuggee => debuggee ?? throw new DebuggerException("No program is being debugged");

    private Execution Execution => execution ?? throw new DebuggerException("No program is being debugged");

    private Execution Paused =>
        Execution.Current is not null
            ? Execution
            : throw new CorException(Debuggee.HasExited ? Status.ProcessTerminated : Status.NotSynchronized);

    private Inspector Inspector =>
        ReferenceEquals(Paused.Current, inspector?.Stop)
            ? inspector!
            : inspector = new Inspector(Debuggee, Execution, Execution.Current!);

    /// <summary>Returns when the client has gone. However it ends, an attached program runs on.</summary>
    public void Run()
    {
        try
        {
            while (mailbox.Take(withEvents: isConfigured, execution?.WaitMs ?? Timeout.Infinite) is { } message)
            {
                if (message is Request request) Serve(request);
                else if (message is DebugEvent next) execution?.OnEvent(next);
                execution?.Rules.ReportIfDue();
                if (isConfigured) Advance();
                ComObject.ReleaseUnreachable();
            }
        }
        finally
        {
            if (isAttached) execution?.Detach();
            if (marker is not null) File.Delete(marker);
        }
    }

    private void Advance()
    {
        try
        {
            execution?.Advance();
        }
        catch (CorException) when (!Debuggee.Native.IsAlive)
        {
            // It was killed, and its exit comes next.
        }
    }

    private void Serve(Request request)
    {
        try
        {
            wire.Answer(request, Route(request));
            if (request.Command is "launch" or "attach") wire.Emit("initialized");
            if (request.Command is "continue" or "next" or "stepIn" or "stepOut") profile?.NoteMove();
        }
        catch (Exception) when (isConfigured && !Debuggee.Native.IsAlive)
        {
            // The runtime's own news of this comes later, and until then its calls fail in all sorts of ways.
            Execution.OnExit();
            wire.Refuse(request, "The program has ended.", "wrong_state", "Call wait_for_stop to see how.");
        }
        catch (DebuggerException failure)
        {
            string? code = failure.ErrorCode ?? (failure.Advice is null ? null : DefaultCodeOf(request));
            wire.Refuse(request, failure.Message, code, failure.Advice);
        }
        catch (Exception fault)
        {
            wire.Refuse(request, $"The engine failed with {fault.GetType().Name}: {fault.Message}");
            Console.Error.WriteLine(fault);
        }
    }

    private static string DefaultCodeOf(Request request) => request.Command switch
    {
        "launch" => "launch_failed",
        "attach" => "attach_failed",
        "evaluate" or "setExpression" => "evaluation_failed",
        _ => "engine_error",
    };

    private JsonObject? Route(Request request)
    {
        switch (request.Command)
        {
            case "initialize":
                return new JsonObject(Capabilities.Select(name => KeyValuePair.Create(name, (JsonNode?)true)));
            case "launch": Launch(request); return null;
            case "attach" when request.Flag("isAtStart"): AttachAtStart(request); return null;
            case "attach": Attach(request); return null;
            case "configurationDone": isConfigured = true; return null;
            case "disconnect": Disconnect(request.Flag("terminateDebuggee")); return null;

            case "setBreakpoints":
                JsonNode source = request.Arguments["source"]!;
                return Execution.Breakpoints.SetLines(
                    (string)source["path"]!,
                    [.. source["checksums"]?.AsArray().Select(each => (string)each!["checksum"]!) ?? []],
                    request.List("breakpoints").Select(each => ((int)each["line"]!, Execution.Rules.Of(each["rule"]))));
            case "setFunctionBreakpoints":
                return Execution.Breakpoints.SetFunctions(
                    request.List("breakpoints")
                        .Select(each => ((string)each["name"]!, Execution.Rules.Of(each["rule"]))));
            case "setExceptionBreakpoints":
                SetExceptionFilters([.. request.List("filters").Select(filter => (string)filter!)]);
                return null;

            case "continue": Paused.Continue(request.Flag("resumeStep")); return null;
            case "next":
                Paused.StartStep(request.Number("threadId"), Direction.Over, request.Flag("catchReturn"));
                return null;
            case "stepIn": Paused.StartStep(request.Number("threadId"), Direction.Into); return null;
            case "stepOut": Paused.StartStep(request.Number("threadId"), Direction.Out); return null;
            case "pause": Execution.Pause(request.Number("threadId")); return null;

            case "threads": return ThreadList.Describe(Debuggee);
            case "loadedSources": return LoadedSources();
            case "stackTrace": return Inspector.StackTrace(request);
            case "scopes": return Inspector.Scopes(request);
            case "variables": return Inspector.Variables(request);
            case "evaluate": return Inspector.Evaluate(request);
            case "setExpression": return Inspector.SetExpression(request);
            case "exceptionInfo": return Inspector.ExceptionInfo();
            case "returnValue": return Inspector.ReturnValue();
            default: throw new DebuggerException($"There is no {request.Command} request");
        }
    }

    /// <summary>The plugin has started the process, so that its streams and its exit status are the host's.</summary>
    private void Launch(Request request)
    {
        var process = new LinuxProcess(request.Number("processId"));
        process.CatchRuntime(() => Connect(process, request));
    }

    /// <summary>
    /// The plugin holds the runtime of a command's process, which outlasts the session as an attached one does.
    /// </summary>
    private void AttachAtStart(Request request)
    {
        var process = new LinuxProcess(request.Number("processId"));
        process.CatchHeldRuntime(() => Connect(process, request));
        isAttached = true;
        File.Open(marker = request.Text("marker"), FileMode.CreateNew).Dispose();
    }

    private void Attach(Request request)
    {
        Connect(new LinuxProcess(request.Number("processId")), request);
        isAttached = true;
        long deadline = Environment.TickCount64 + AttachTimeoutMs;
        HearNext();
        // From here on the runtime is known to be ours, and would stay frozen if the engine died.
        File.Open(marker = request.Text("marker"), FileMode.CreateNew).Dispose();
        // The modules and then the threads that exist arrive as a burst of events.
        while (Debuggee.Threads.Count == 0 || Debuggee.Process.HasQueuedCallbacks)
        {
            Debuggee.Release();
            HearNext();
        }

        void HearNext()
        {
            Execution.OnEvent(
                mailbox.TakeEvent(deadline, unlessLeaving: true) ?? throw new CorException(Status.Timeout));
            if (Debuggee.HasExited) throw new CorException(Status.ProcessTerminated);
        }
    }

    private void Connect(LinuxProcess process, Request request)
    {
        debuggee = new Debuggee(process, mailbox);
        execution = new Execution(
            debuggee, mailbox, wire, request.Flag("justMyCode"), (string?)request.Arguments["program"],
            request.Arguments["compiled"] is { } compiled ? new SharedRules(compiled) : null)
        {
            StopsOnEntry = request.Flag("stopOnEntry")
        };
        // With the compiler's methods in the record, every later launch would prepare them.
        execution.Compiler.Starting += () => profile?.Save();
    }

    private void Disconnect(bool terminate)
    {
        mailbox.Close();
        isConfigured = false;
        if (!terminate) execution?.Detach();
        else if (debuggee is { HasExited: false }) debuggee.Native.Kill();
        isAttached = false;
    }

    private void SetExceptionFilters(string[] filters)
    {
        Execution.Exceptions.StopsWhenThrown = filters.Contains("thrown");
        Execution.Exceptions.StopsWhenUnhandled = filters.Contains("unhandled");
        if (isConfigured && filters.Contains("thrown")) Debuggee.WhileHeld(Execution.Exceptions.Muting.Undo);
    }

    /// <summary>Without the files that the build generates.</summary>
    private JsonObject LoadedSources() => Wire.Listing("sources",
        from module in Debuggee.Modules.WithSymbols
        where module.IsUserCode
        from path in module.SourceFiles
        where !path.Contains("/obj/", StringComparison.Ordinal)
        select new JsonObject { ["path"] = path });
}
