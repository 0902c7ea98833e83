namespace Engine.Runtime;

/// <summary>Strong handles that are let go together. Until then, their objects stay alive and in reach.</summary>
internal sealed class Handles
{
    private readonly List<CorValue> held = [];

    /// <summary>For handles that last while the program runs, and so must not keep its objects alive.</summary>
    public bool AreWeak { get; init; }

    public CorValue Keep(CorValue handle)
    {
        held.Add(handle);
        return handle;
    }

    public void Clear()
    {
        foreach (CorValue handle in held) handle.DisposeHandle();
        held.Clear();
    }
}
