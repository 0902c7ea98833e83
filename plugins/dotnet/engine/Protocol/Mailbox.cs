namespace Engine.Protocol;

/// <summary>Brings requests and debug events to the one thread that does all the work.</summary>
internal sealed class Mailbox
{
    private readonly object gate = new();
    private readonly Queue<Request> requests = new();
    private readonly Queue<DebugEvent> events = new();
    private volatile bool isLeaving;
    private bool isClosed;

    /// <summary>The client has gone, or is about to go, so long work should be cut short.</summary>
    public bool IsLeaving => isLeaving;

    public void Post(Request request) => Change(() =>
    {
        requests.Enqueue(request);
        isLeaving |= request.Command == "disconnect";
    });

    public void Post(DebugEvent debugEvent) => Change(() => events.Enqueue(debugEvent));

    public void Close() => Change(() => isClosed = isLeaving = true);

    /// <summary>
    /// A request, or else an event if those are wanted, or else after the wait a bare object. Null once closed.
    /// </summary>
    public object? Take(bool withEvents, int waitMs)
    {
        lock (gate)
        {
            while (!isClosed)
            {
                if (requests.Count > 0) return requests.Dequeue();
                if (withEvents && events.Count > 0) return events.Dequeue();
                if (!Monitor.Wait(gate, waitMs)) return new object();
            }
            return null;
        }
    }

    /// <summary>Null if none has come by the deadline, in ticks of <see cref="Environment.TickCount64"/>.</summary>
    public DebugEvent? TakeEvent(long deadline, bool unlessLeaving = false)
    {
        lock (gate)
        {
            while (events.Count == 0)
            {
                long left = deadline - Environment.TickCount64;
                if (left <= 0 || (unlessLeaving && isLeaving)) return null;
                Monitor.Wait(gate, (int)left);
            }
            return events.Dequeue();
        }
    }

    private void Change(Action change)
    {
        lock (gate)
        {
            change();
            Monitor.Pulse(gate);
        }
    }
}
