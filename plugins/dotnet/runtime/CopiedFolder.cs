namespace DebugmcpRuntime;

/// <summary>The program runs from a copy of its folder, and is told of the original.</summary>
internal static class CopiedFolder
{
    private static string original = "", copy = "";

    public static void Hide(string originalFolder, string copiedFolder)
    {
        (original, copy) = (originalFolder, copiedFolder);
        AppContext.SetData("APP_CONTEXT_BASE_DIRECTORY", OriginalOf(AppContext.BaseDirectory));
    }

    public static string? OriginalOf(string? path) =>
        path?.StartsWith(copy + "/", StringComparison.Ordinal) == true ? original + path[copy.Length..] : path;
}
