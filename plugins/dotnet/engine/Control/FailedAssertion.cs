using Engine.Inspection;

namespace Engine.Control;

/// <summary>
/// A failed Debug.Assert or Trace.Assert aborts a program. Under a debugger it only logs and calls Debugger.Break, and
/// the program would run on.
/// </summary>
internal static class FailedAssertion
{
    private const string MessageHeading = "---- Assert Short Message ----", DetailHeading = "---- Assert Long Message";

    public static bool IsOn(Debuggee debuggee, CorThread thread) =>
        LiveFrame.StackOf(debuggee, thread)
            .TakeWhile(frame => !frame.IsUserCode)
            .Any(frame => frame.Method is { Name: "Assert" or "Fail" or "FailCore" } method
                && method.QualifiedName.StartsWith("System.Diagnostics.", StringComparison.Ordinal));

    /// <summary>Null if the logged text is no assertion's report.</summary>
    public static string? MessageIn(string logged) =>
        logged.Split(MessageHeading, 2) is [_, var rest] ? rest.Split(DetailHeading)[0].Trim() : null;
}
