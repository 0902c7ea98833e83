using System.Runtime.InteropServices;
using System.Runtime.Loader;
using DebugmcpRuntime;

/// <summary>
/// The runtime calls this before the program's Main. The plugin leaves a plan beside each copy of this assembly.
/// </summary>
internal static class StartupHook
{
    public static void Initialize()
    {
        string folder = Path.GetDirectoryName(typeof(StartupHook).Assembly.Location)!;
        switch (File.ReadAllText(Path.Combine(folder, "plan")).Split('\0'))
        {
            // The assemblies of a process are fixed before any hook runs, so it starts again from the rewritten ones.
            case ["exec", var executable, .. var arguments]:
                execv(executable, [.. arguments, null]);
                break;
            case ["run", var original, var copy, var preloaded, var process, .. var purpose]:
                CopiedFolder.Hide(original, copy);
                if (purpose is ["record", .. var settings]) Recorder.Start(settings);
                // A child of the program may be started from the same settings.
                if (purpose is ["rules", var shared] && int.Parse(process) == Environment.ProcessId)
                {
                    Rules.Start(shared);
                }
                foreach (string path in preloaded.Split('\n', StringSplitOptions.RemoveEmptyEntries))
                {
                    AssemblyLoadContext.Default.LoadFromAssemblyPath(path);
                }
                break;
        }
    }

    [DllImport("libc")] private static extern int execv(string path, string?[] arguments);
}
