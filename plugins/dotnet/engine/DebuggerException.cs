namespace Engine;

/// <summary>A failure that is no fault of the engine's. Its message reaches the user.</summary>
internal class DebuggerException(string message) : Exception(message)
{
    /// <summary>One of the contract's error codes, where the host's default for the request would be wrong.</summary>
    public virtual string? ErrorCode => null;

    /// <summary>The next step.</summary>
    public string? Advice { get; init; }
}
