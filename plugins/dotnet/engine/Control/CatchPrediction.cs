using Engine.Inspection;

namespace Engine.Control;

/// <summary>
/// Tells from the stack, before any frame is unwound, whether an exception fails a test or a request.
/// </summary>
internal static class CatchPrediction
{
    /// <summary>Of xUnit, NUnit and MSTest. Attributes that are derived from them mostly keep the ending.</summary>
    private static readonly string[] TestAttributes =
    [
        "FactAttribute", "TheoryAttribute", ".TestAttribute", ".TestCaseAttribute", ".TestCaseSourceAttribute",
        "TestMethodAttribute", "SetUpAttribute", "TearDownAttribute", ".TestInitializeAttribute",
        ".TestCleanupAttribute",
    ];

    /// <summary>These end a test without failing it.</summary>
    private static readonly string[] TestOutcomes =
    [
        "NUnit.Framework.SuccessException", "NUnit.Framework.IgnoreException", "NUnit.Framework.InconclusiveException",
        "Microsoft.VisualStudio.TestTools.UnitTesting.AssertInconclusiveException", "Xunit.SkipException",
        "Xunit.Sdk.SkipException",
    ];

    /// <summary>The types in which ASP.NET Core answers an exception with an error page or a bare 500.</summary>
    private static readonly string[] ErrorHandlers =
    [
        "Microsoft.AspNetCore.Server.Kestrel.Core.Internal.Http.HttpProtocol.",
        "Microsoft.AspNetCore.Diagnostics.DeveloperExceptionPageMiddleware",
        "Microsoft.AspNetCore.Diagnostics.ExceptionHandlerMiddleware",
    ];

    /// <summary>It gets out of a test method.</summary>
    public static bool FailsTest(IEnumerable<LiveFrame> frames, TargetType exception)
    {
        if (TestOutcomes.Contains(exception.FullName)) return false;
        foreach (LiveFrame frame in frames)
        {
            // An async method's last handler only stores the exception in its task.
            bool isAsync = frame is { IsUserCode: true, Method.IsAsync: true };
            int handlers = HandlersIn(frame, exception);
            if (handlers > (isAsync ? 1 : 0)) return false;
            if (frame.IsUserCode && IsTest(frame.Method!)) return true;
            if (isAsync) return false;
        }
        return false;
    }

    /// <summary>A frame of the user's surely takes it.</summary>
    public static bool Catches(LiveFrame frame, TargetType exception) =>
        HandlersIn(frame, exception) > (frame.Method!.IsAsync ? 1 : 0)
        && frame.Method.Module.ReadHandlers(frame.Method.Definition)
        .All(region => region.Kind != ExceptionRegionKind.Filter);

    /// <summary>The first handler that it meets is the server's.</summary>
    public static bool FailsRequest(IEnumerable<LiveFrame> frames, TargetType exception) =>
        exception.Lineage.TrueForAll(type => type.SimpleName != "BadHttpRequestException")
        && frames.FirstOrDefault(frame => HandlersIn(frame, exception) > 0)?.Method is { } catcher
        && ErrorHandlers.Any(prefix => catcher.QualifiedName.StartsWith(prefix, StringComparison.Ordinal));

    /// <summary>
    /// Offsets in a library's optimized code are not exact, so there any handler of the method counts.
    /// </summary>
    private static int HandlersIn(LiveFrame frame, TargetType exception)
    {
        if (frame.Method is not { Module: var module } method) return 0;
        return module.ReadHandlers(method.Definition).Count(region => Covers(region) && Takes(region));

        bool Covers(ExceptionRegion region) =>
            !frame.IsUserCode
                || (region.TryOffset <= frame.Offset && frame.Offset < region.TryOffset + region.TryLength);

        // A type that has no name here is generic, and may be any.
        bool Takes(ExceptionRegion region) => region.Kind switch
        {
            ExceptionRegionKind.Catch => module.Metadata.FullName(region.CatchType) is var name
                && (name == "" || exception.Lineage.Exists(type => type.FullName == name)),
            var kind => kind == ExceptionRegionKind.Filter,
        };
    }

    public static bool IsTest(Method method)
    {
        MetadataReader metadata = method.Module.Metadata;
        List<string> names = [.. method.Declared.Definition.GetCustomAttributes().Select(metadata.AttributeName)];
        return names.Exists(name => TestAttributes.Any(ending => name.EndsWith(ending, StringComparison.Ordinal)))
            && !names.Exists(name => name.Contains(".ExpectedException", StringComparison.Ordinal));
    }
}
