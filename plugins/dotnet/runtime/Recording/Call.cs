using System.Runtime.CompilerServices;
using System.Text;

namespace DebugmcpRuntime;

/// <summary>A recorded call. Rewritten code hands it values one by one, and then says what they are.</summary>
public sealed class Call
{
    private const string Nothing = "\"void\"";

    /// <summary>
    /// It flows as the program's work does: past an await, and to the tasks and threads that a call starts.
    /// </summary>
    private static readonly AsyncLocal<Scope?> current = new();
    private static readonly StringBuilder line = new();
    private static int lastId;

    private readonly Function function;
    /// <summary>The last value that was written for each of the function's names.</summary>
    private readonly string?[] told;
    private object?[] handed = new object?[4];
    private int handedCount, id, thread;
    private Scope? below;
    private Test? test;
    /// <summary>The statement that it is at, and the last that has a step.</summary>
    private Statement? reached, stepped;
    /// <summary>Those that the current statement named, which a library may change.</summary>
    private List<(int Name, object Value)>? containers;
    private bool isLive, isSuspended, hasEnded, isLate, ownsTest;
    private Exception? thrown;
    private string result = Nothing;
    private System.Threading.Tasks.Task? returnedTask;

    internal Call(Function function)
    {
        this.function = function;
        told = new string?[function.Names.Length];
    }

    /// <param name="Statement">One that may have scheduled work.</param>
    private sealed record Scope(Call Call, Statement? Statement);

    /// <summary>It is a test or a main program, whose statements bring hot code back.</summary>
    internal bool Drives { get; private set; }

    private bool IsWritten => id != 0 && !hasEnded && test is not { IsDiscarded: true };

    public Call Value(object? value)
    {
        if (handedCount == handed.Length) Array.Resize(ref handed, handedCount * 2);
        handed[handedCount++] = value;
        return this;
    }

    public Call Ref<T>(in T value) => Unsafe.IsNullRef(ref Unsafe.AsRef(in value)) ? Unknown() : Value(value);

    public Call Unknown() => Value(Shape.Unknown);

    public Call Span<T>(ReadOnlySpan<T> value) => Value(SpanCopy.Of(value));

    public Call Span<T>(Span<T> value) => Value(SpanCopy.Of<T>(value));

    public Call? After(int statement) => isLive && reached!.Id == statement ? this : null;

    public void Begin()
    {
        below = current.Value;
        Tell(static call => call.WriteBeginning());
        current.Value = new Scope(this, null);
    }

    public Call Step()
    {
        Tell(static call => call.WriteStep());
        if (reached!.Schedules && !isSuspended) current.Value = new Scope(this, reached);
        return this;
    }

    public void Wrote() => Tell(static call =>
    {
        int start = call.Open('w');
        foreach (PathProbe path in call.reached!.Writes)
        {
            object? value = Shape.Follow(call.handed[path.Root], path.Fields);
            if (value != Shape.Unknown) call.Pair(path.Name, Preview.Encode(value), isAlways: true);
        }
        if (line.Length > start) call.Close();
    });

    public void Yield()
    {
        thrown = null;
        if (!isLive) Clear();
        else Tell(static call =>
        {
            call.Open('y');
            line.Append(',').Append(Preview.Encode(call.handed[0])).Append(',')
                .Append(call.below?.Call.IdForChildren ?? 0);
            call.Close();
        });
        (isSuspended, current.Value) = (true, below);
    }

    public void Resume() => (isSuspended, below, current.Value) = (false, current.Value, new Scope(this, null));

    public void Return()
    {
        if (ownsTest) returnedTask = handed[0] as System.Threading.Tasks.Task;
        Tell(static call => call.result = Preview.Encode(call.handed[0]));
    }

    /// <summary>An iterator has no more items.</summary>
    public void End() => thrown = null;

    public bool Throws(object exception)
    {
        thrown = exception as Exception;
        return false;
    }

    public void Exit()
    {
        Tell(static call => call.WriteEnd());
        if (!isSuspended) current.Value = below;
        (below, thrown, containers) = (null, null, null);
        if (returnedTask is not null) Tests.EndWith(test!, returnedTask);
    }

    internal static Call BeginLate(Function function)
    {
        var call = new Call(function) { isLate = true };
        for (int index = 0; index < function.ParameterCount; index++) call.Unknown();
        call.Begin();
        return call;
    }

    /// <summary>
    /// An iterator has no filter to tell it of an exception, so it takes the last that was raised under it.
    /// </summary>
    internal static void NoteRaised(Exception exception)
    {
        const int searched = 256;
        Scope? scope = current.Value;
        for (int depth = 0; scope is not null && depth < searched; depth++, scope = scope.Call.below)
        {
            if (scope.Call is { function.IsIterator: true, isSuspended: false }) scope.Call.thrown = exception;
        }
    }

    /// <summary>An exception that nothing catches ends the process before any frame is left.</summary>
    internal static void EndAllBy(Exception exception)
    {
        for (Scope? scope = current.Value; scope?.Call.thrown == exception; scope =
            scope.Call.below) scope.Call.WriteEnd();
    }

    internal bool IsAt(int statement) => reached?.Id == statement;

    internal Call Reach(Statement statement)
    {
        if (containers is { Count: > 0 }) Tell(static call => call.WriteChanges());
        Skip(statement);
        isLive = true;
        return this;
    }

    internal void Skip(Statement statement)
    {
        (reached, isLive) = (statement, false);
        if (statement.IsCatch) thrown = null;
        containers?.Clear();
    }

    internal void Saw(int root)
    {
        Value(root).Tell(static call =>
        {
            int start = call.Open('v');
            foreach (PathProbe path in call.reached!.Reads)
            {
                if (path.Root == ~(int)call.handed[1]!) call.Read(path, call.handed[0]);
            }
            if (line.Length > start) call.Close();
        });
    }

    private int IdForChildren => test is { IsDiscarded: true } ? 0 : id;

    private void Tell(Action<Call> write)
    {
        Recorder.Guard(this, write);
        Clear();
    }

    /// <summary>To hold the program's objects would keep them alive.</summary>
    private void Clear()
    {
        while (handedCount > 0) handed[--handedCount] = null;
    }

    private void WriteBeginning()
    {
        Recorder.Declare(function);
        if (isLate && function.Dropped > 0) function.Dropped--;
        Call? parent = below?.Call;
        thread = Environment.CurrentManagedThreadId;
        bool isScheduled = parent is not null && (parent.hasEnded || parent.thread != thread);
        if (!isScheduled) parent?.CatchUp();
        if (!isScheduled) parent?.containers?.Clear();
        for (int index = 0; index < function.ParameterCount; index++) told[index] = Preview.Encode(handed[index]);

        test = parent?.test is { HasEnded: false } inherited ? inherited : null;
        ownsTest = test is null && function.Role is Role.Test or Role.TestThatThrows;
        if (ownsTest)
        {
            test = Tests.Begin(function, handed.Take(handedCount).Where((_, index) => function.Names[index] != "this"));
        }
        if (test is null && function.Role == Role.Fixture) Budget.Revive();
        Drives = ownsTest || function.Role == Role.Entry
            || (parent?.function is { Role: Role.Entry } main && main.File == function.File);
        id = ++lastId;
        test?.Count(function);

        Open('c');
        line.Append(',').Append(function.Id).Append(',').Append(ownsTest ? 0 : parent?.IdForChildren ?? 0).Append(",[");
        for (int index = 0; index < function.ParameterCount; index++) line.Append(index > 0 ? "," : "")
            .Append(told[index]);
        line.Append("],{");
        if (test is not null) line.Append("\"test\":").Append(test.Id).Append(',');
        if (isScheduled && below!.Statement is { } scheduler)
        {
            line.Append("\"scheduledAt\":").Append(scheduler.Id).Append(',');
        }
        if (isLate) line.Append("\"isLate\":true,");
        if (line[^1] == ',') line[^1] = '}';
        else line.Length -= 2;
        Close();
    }

    private void WriteStep()
    {
        (stepped, thread) = (reached!, Environment.CurrentManagedThreadId);
        test?.Cover(stepped);
        Open('s');
        line.Append(',').Append(stepped.Id);
        foreach (PathProbe path in stepped.Reads)
        {
            if (path.Root >= 0) Read(path, isLive ? handed[path.Root] : Shape.Unknown);
        }
        Close();
    }

    /// <summary>While statements are backed off, a call moves on unseen.</summary>
    private void CatchUp()
    {
        if (reached != stepped && !isLive) WriteStep();
    }

    private void WriteChanges()
    {
        int start = Open('w');
        foreach (var (name, value) in containers!) Pair(name, Preview.Encode(value));
        if (line.Length > start) Close();
        containers.Clear();
    }

    private void WriteEnd()
    {
        if (hasEnded) return;
        if (containers is { Count: > 0 }) WriteChanges();
        CatchUp();
        Open(thrown is null ? 'r' : 'x');
        line.Append(',').Append(thrown is null ? result : Preview.Encode(thrown));
        Close();
        hasEnded = true;
        if (ownsTest && returnedTask is null) Tests.End(test!, thrown);
        else if (thrown is not null && test is null && function.Role == Role.Fixture
            && below?.Call.function.Role != Role.Fixture)
        {
            Tests.End(Tests.Begin(function, []), thrown);
        }
    }

    private void Read(PathProbe path, object? root)
    {
        object? value = Shape.Follow(root, path.Fields);
        if (!path.IsIdentity)
        {
            if (value != Shape.Unknown || told[path.Name] is not null) Pair(path.Name, Preview.Encode(value));
            if (value is not null && Shape.Of(value).IsContainer) (containers ??= []).Add((path.Name, value));
            return;
        }
        string identity = value is null || value == Shape.Unknown ? "null" : Preview.IdentityOf(value);
        bool isKnown = told[path.Name] is [.., ']'] known
            && known.AsSpan(known.LastIndexOf(',') + 1).TrimEnd(']').SequenceEqual(identity);
        if (!isKnown) Pair(path.Name, identity);
    }

    private void Pair(int name, string value, bool isAlways = false)
    {
        if (!isAlways && told[name] == value) return;
        told[name] = value;
        line.Append(",\"").Append(function.Names[name]).Append("\",").Append(value);
    }

    private int Open(char kind) => line.Clear().Append("[\"").Append(kind).Append("\",").Append(id).Length;

    private void Close()
    {
        if (IsWritten) Tests.Write(test, line.Append("]\n"));
    }
}
