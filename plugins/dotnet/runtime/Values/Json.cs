using System.Text;

namespace DebugmcpRuntime;

/// <summary>The framework's own writer is slow to start, and the program may bring another version of it.</summary>
internal static class Json
{
    public static string Quote(string text)
    {
        var quoted = new StringBuilder(text.Length + 8).Append('"');
        foreach (char next in text)
        {
            if (next is '"' or '\\') quoted.Append('\\').Append(next);
            else if (next < ' ') quoted.Append($"\\u{(int)next:x4}");
            else quoted.Append(next);
        }
        return quoted.Append('"').ToString();
    }
}
