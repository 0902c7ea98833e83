using System.Diagnostics;
using System.Text.RegularExpressions;

namespace DebugmcpRuntime;

/// <summary>What an exception means for a test or for the process.</summary>
internal static class Failures
{
    private const int MaxFrames = 40, MaxText = 4000;

    /// <summary>How xUnit and NUnit, and then MSTest, word a failed comparison.</summary>
    private const string Comparison =
        @"Expected: +(?<expected>.*?)\r?\n(?:.*\n)??\s*(?:Actual|But was): +(?<actual>.*)|Expected:<(?<expected>.*?)>\. Actual:<(?<actual>.*)>\.";

    public static string OutcomeOf(Exception? thrown, bool expectsException) => thrown?.GetType().Name switch
    {
        null => expectsException ? "failed" : "passed",
        "SuccessException" => "passed",
        "IgnoreException" or "InconclusiveException" or "AssertInconclusiveException" or "SkipException" => "skipped",
        var name => expectsException && name is not ("AssertFailedException" or "AssertionException") ? "passed"
            : "failed",
    };

    /// <summary>The event. The test is 0 for an exception that nothing caught.</summary>
    public static string Describe(Exception? thrown, int test)
    {
        string facts = test == 0 ? "" : $"\"test\":{test},";
        if (thrown is null) return $"[\"failure\",{{{facts}\"text\":\"The expected exception was not thrown\"}}]\n";
        string message = MessageOf(thrown).Trim();
        if (message.Length > MaxText) message = message[..MaxText];
        if (message.Contains("Expected:") && Regex.Match(message, Comparison) is { Success: true, Groups: var sides })
        {
            // xUnit marks a cut outside the quotes.
            string Side(string name) => $"\"{name}\":{Json.Quote(sides[name].Value.Trim('·'))},";
            facts += Side("expected") + Side("actual");
        }
        IEnumerable<string> stack =
            from frame in new StackTrace(thrown, true).GetFrames()
            where frame.GetFileName() is not null
            select $"{{\"path\":{Json.Quote(frame.GetFileName()!)},\"line\":{frame.GetFileLineNumber()}}}";
        facts += $"\"exception\":{Preview.IdentityOf(thrown)},\"stack\":[{string.Join(',', stack.Take(MaxFrames))}]";
        return $"[\"failure\",{{{facts},\"text\":{Json.Quote($"{thrown.GetType().Name}: {message}".TrimEnd(':', ' '))}}}]\n";
    }

    /// <summary>Any other getter could be the program's, or format a value of the program's.</summary>
    private static string MessageOf(Exception thrown) =>
        thrown.GetType().GetProperty("Message", typeof(string))?.DeclaringType?.Namespace == "Xunit.Sdk"
            ? thrown.Message
            : Shape.Follow(thrown, ["Exception:_message"]) as string ?? "";
}
