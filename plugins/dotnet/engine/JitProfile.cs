using System.Runtime.Loader;

namespace Engine;

/// <summary>
/// Most of a first stop's time goes into compiling the engine. With a record of what an earlier session compiled, the
/// runtime does that ahead, on another core.
/// </summary>
/// <param name="shared">The record. Other engines use it too, so the runtime gets a copy.</param>
internal sealed class JitProfile(string shared)
{
    private const int RecordedMoves = 3, SaveAfterMs = 300;

    private readonly string own = $"{shared}.{Environment.ProcessId}";
    private int moves;

    public void Play() => WithOwnFile(() =>
    {
        if (File.Exists(shared)) File.Copy(shared, own, overwrite: true);
        AssemblyLoadContext.Default.SetProfileOptimizationRoot(Path.GetDirectoryName(own)!);
        AssemblyLoadContext.Default.StartProfileOptimization(Path.GetFileName(own));
    });

    /// <summary>The engine of a launched program is killed with it, so this cannot wait for the end.</summary>
    public void NoteMove()
    {
        if (++moves != RecordedMoves) return;
        // To save takes longer than a step, so only the first record is worth a wait.
        if (!File.Exists(shared)) Save();
        else new Thread(SaveSoon) { IsBackground = true }.Start();

        void SaveSoon()
        {
            Thread.Sleep(SaveAfterMs);
            Save();
        }
    }

    /// <summary>A short session does not replace the record of a longer one.</summary>
    public void Save() => WithOwnFile(() =>
    {
        AssemblyLoadContext.Default.StartProfileOptimization(null);
        if (SizeOf(own) > SizeOf(shared)) File.Move(own, shared, overwrite: true);
    });

    private static long SizeOf(string path) => File.Exists(path) ? new FileInfo(path).Length : 0;

    private void WithOwnFile(Action work)
    {
        try
        {
            lock (own)
            {
                work();
                File.Delete(own);
            }
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            // A cache that cannot be written costs only time.
        }
    }
}
