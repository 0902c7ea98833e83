using Engine.Control;
using Engine.Expressions;

namespace Engine.Inspection;

/// <summary>Answers the questions about one stop, and keeps the ids that it gives out for frames and values.</summary>
internal sealed class Inspector(Debuggee debuggee, Execution execution, Stop stop)
{
    private const int DefaultTimeoutMs = 15_000;

    private readonly List<Frame> frames = [];
    private readonly List<Container> containers = [];
    private Remote? exception;

    /// <summary>A scope or a value that has children, and the expression that reads it, if one does.</summary>
    private sealed record Container(string? Expression, Func<Request, IEnumerable<Variable>> List);

    public Stop Stop => stop;

    public JsonObject StackTrace(Request request)
    {
        int threadId = request.Number("threadId"), levels = request.Number("levels");
        IEnumerable<Frame?> stack =
            CallStack.Of(debuggee, debuggee.Thread(threadId), threadId == stop.ThreadId ? stop.UnwoundFrames : []);
        return Wire.Listing(
            "stackFrames",
            stack.Skip(request.Number("startFrame")).Take(levels > 0 ? levels : int.MaxValue).Select(Describe));
    }

    public JsonObject Scopes(Request request)
    {
        Frame frame = FrameOf(request);
        var scope = new NameScope(frame, InvokerFor(frame, DefaultTimeoutMs), ExceptionFor(frame));
        List<JsonNode> scopes =
            [DescribeScope(
                "Locals", "locals", () => scope.Variables().Select(each => each with { Access = each.Name }))];
        List<Field> statics = [.. scope.Types().SelectMany(Children.StaticFields)];
        if (statics.Count > 0) scopes.Add(DescribeScope("Statics", null, () => statics.Select(Read)));
        return Wire.Listing("scopes", scopes);

        Variable Read(Field field)
        {
            try
            {
                Value value = scope.Members.Read(field, null);
                return new Variable(field.Name!, value) { Access = $"{field.Owner.DisplayName}.{field.Name}" };
            }
            catch (DebuggerException failure)
            {
                return new Variable(field.Name!, Description.Of(failure));
            }
        }
    }

    public JsonObject Variables(Request request)
    {
        var (parent, list) = containers.ElementAtOrDefault(request.Number("variablesReference") - 1)
            ?? throw new DebuggerException("That variable is not of this stop");
        return Wire.Listing("variables", list(request).ToList().Select(variable => Describe(variable, parent)));
    }

    public JsonObject Evaluate(Request request)
    {
        Frame frame = FrameOf(request);
        Value value = EvaluationFor(frame, request).Evaluate(request.Text("expression"));
        string expression = Parser.AsOperand(request.Text("expression"));
        return Describe(value, "result", expression, (int?)request.Arguments["maxLength"]);
    }

    public JsonObject SetExpression(Request request)
    {
        Frame frame = FrameOf(request);
        string target = request.Text("expression");
        return Describe(EvaluationFor(frame, request).Assign(target, request.Text("value")), "value", target);
    }

    public JsonObject ExceptionInfo()
    {
        if (stop.FailedAssertion is { } message)
        {
            return new JsonObject
            {
                ["exceptionId"] = "Assertion failed", ["description"] = message, ["breakMode"] = "unhandled"
            };
        }
        Frame frame = LiveFrame.StackOf(debuggee, debuggee.Thread(stop.ThreadId)).First();
        Remote exception = ExceptionFor(frame) ?? throw new DebuggerException("This stop is not for an exception");
        return ExceptionText.Describe(
            exception, stop.IsUnhandled ? "unhandled" : stop.FailsTest || stop.FailsRequest ? "userUnhandled"
                : "always");
    }

    public JsonObject ReturnValue()
    {
        if (stop.Outcome is not var (value, isThrown)) return [];
        if (isThrown) value = new Description(ExceptionText.Summary((Remote)value), value.TypeText);
        JsonObject described = Describe(new Variable("return", value), null);
        if (isThrown) described["thrown"] = true;
        return new JsonObject { ["variable"] = described };
    }

    private Frame FrameOf(Request request) =>
        frames.ElementAtOrDefault(request.Number("frameId") - 1)
            ?? throw new DebuggerException("That frame is not of this stop");

    /// <summary>A recorded frame's thread may be gone, so its code runs on the one that stopped.</summary>
    private int ThreadOf(Frame frame) => frame is RecordedFrame ? stop.ThreadId : frame.ThreadId;

    private Invoker InvokerFor(Frame frame, int timeout, bool mayWakeOthers = false) =>
        new(debuggee, execution.Evaluations, debuggee.Thread(ThreadOf(frame)), timeout)
        {
            MayWakeOthers = mayWakeOthers
        };

    private Evaluation EvaluationFor(Frame frame, Request request)
    {
        Invoker invoker = InvokerFor(frame, request.Number("timeout", DefaultTimeoutMs), mayWakeOthers: true);
        return new Evaluation(new NameScope(frame, invoker, ExceptionFor(frame)), execution.Compiler);
    }

    private Remote? ExceptionFor(Frame frame)
    {
        CorThread thread = debuggee.Thread(ThreadOf(frame));
        if (stop.Reason != "exception" || thread.Id != stop.ThreadId) return null;
        return exception ??= thread.CurrentException is { } current
            ? Remote.Of(debuggee, current).Outlast(debuggee.StopHandles) as Remote
            : null;
    }

    private JsonNode Describe(Frame? frame)
    {
        if (frame is null)
        {
            return new JsonObject
            {
                ["id"] = 0, ["name"] = "await", ["line"] = 0, ["column"] = 0, ["presentationHint"] = "label"
            };
        }
        frames.Add(frame);
        var described = new JsonObject
        {
            ["id"] = frames.Count,
            ["name"] = frame.Method?.DisplayName ?? "[dynamic code]",
            ["line"] = 0,
            ["column"] = 0
        };
        if (!frame.IsUserCode || frame.Method!.PointAt(frame.Offset) is not { } point) return described;
        described["source"] = new JsonObject { ["path"] = frame.Method.Module.PathOf(point.Document) };
        described["line"] = point.StartLine;
        described["column"] = point.StartColumn;
        return described;
    }

    private JsonObject DescribeScope(string name, string? hint, Func<IEnumerable<Variable>> list) =>
        new()
        {
            ["name"] = name,
            ["presentationHint"] = hint,
            ["expensive"] = false,
            ["variablesReference"] = Register("", _ => list())
        };

    private JsonObject Describe(Variable variable, string? parent)
    {
        string? expression = parent is null || variable.Access is null ? null : parent + variable.Access;
        Value value = variable.Value is not Unevaluated
            ? variable.Value
            : new Description(expression is null ? "<not evaluated>" : $"<not evaluated: {expression}>");
        JsonObject described;
        try
        {
            described = Describe(value, "value", expression, isLocal: variable.IsArgument is not null);
        }
        catch (DebuggerException failure)
        {
            described = Describe(Description.Of(failure), "value", null);
        }
        described["name"] = variable.Name;
        // The stop has its message already.
        if (variable.Name == NameScope.ExceptionName) described["value"] = "{ … }";
        if (variable.IsArgument is bool isArgument) described["isArgument"] = isArgument;
        return described;
    }

    private JsonObject Describe(
        Value value, string textField, string? expression, int? maxLength = null, bool isLocal = false)
    {
        Value read = value.Read();
        Items? items = Collections.ItemsOf(read);
        Preview preview = Preview.Of(read, maxLength);
        var described = new JsonObject { [textField] = preview.Text, ["variablesReference"] = 0 };
        if (value.TypeText is { } type) described["type"] = type;
        if (preview.IsCut && (maxLength is not null || preview.Text.StartsWith('"'))) described["truncated"] = true;
        if (preview.IsCut && isLocal && read is Remote local) described["digest"] = debuggee.Digests.Of(local) ?? "";

        int members = Children.CountMembers(read, items is not null);
        if (members + (items?.Count ?? 0) == 0) return described;
        if (items is not null) (described["indexedVariables"], described["namedVariables"]) = (items.Count, members);
        if (read is Remote { IsReference: true } remote) described["identity"] = $"{remote.Slot.Target:x}";
        described["variablesReference"] = Register(expression, Open);
        return described;

        IEnumerable<Variable> Open(Request request)
        {
            if (request.Text("filter") != "indexed")
            {
                return Children.Members(read, items is not null);
            }
            // An evaluation may have changed the collection since.
            if (Collections.ItemsOf(read) is not { } now) return [];
            return Children.Page(read, now, request.Number("start"), request.Number("count", now.Count));
        }
    }

    private int Register(string? expression, Func<Request, IEnumerable<Variable>> list)
    {
        containers.Add(new Container(expression, list));
        return containers.Count;
    }
}
