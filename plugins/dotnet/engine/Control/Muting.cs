using Engine.Inspection;

namespace Engine.Control;

/// <summary>
/// Makes caught exceptions cheap. The runtime stops the program to tell of an exception when its search for a handler
/// reaches a method that is marked as the user's. So methods that exceptions keep passing lose the mark until the next
/// step. One that gets further, to a method that has it, is told of there, with no frame unwound yet.
/// </summary>
internal sealed class Muting(Debuggee debuggee)
{
    private const int MaxSearched = 128, MuteAt = 2;

    private readonly Dictionary<Method, int> passes = [];
    private readonly List<Method> muted = [];

    /// <param name="isServer">A method that the server calls must keep its mark, as nothing of the user's is below
    /// it.</param>
    public void OnReached(CorThread thread, bool isServer)
    {
        List<LiveFrame> frames = [.. LiveFrame.StackOf(debuggee, thread).Take(MaxSearched)];
        for (int index = 0; index < frames.Count; index++)
        {
            if (frames[index] is not { IsUserCode: true, Method: { } method }) continue;
            if (method.IsAsync || CatchPrediction.IsTest(method)) break;
            if (isServer && frames.ElementAtOrDefault(index + 1) is not { IsUserCode: true }) continue;
            if ((passes[method] = passes.GetValueOrDefault(method) + 1) == MuteAt
                && method.Function.TryMarkAsUserCode(false))
            {
                muted.Add(method);
            }
        }
    }

    public void Undo()
    {
        foreach (Method method in muted) method.Function.TryMarkAsUserCode(true);
        muted.Clear();
        passes.Clear();
    }
}
