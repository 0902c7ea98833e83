namespace Engine.Control;

/// <summary>A breakpoint's condition, hit count and log message, with the passes that were dealt with here.</summary>
internal sealed class Rule(JsonNode given)
{
    public string Key { get; } = (string)given["key"]!;

    public string? Condition { get; } = (string?)given["condition"];

    /// <summary>Null unless it is a logpoint.</summary>
    public string[]? Logged { get; } = given["logged"]?.AsArray().Select(each => (string)each!).ToArray();

    public string Operator { get; } = (string?)given["hitCondition"]?["operator"] ?? ">";

    public long Count { get; } = (long?)given["hitCondition"]?["count"] ?? 0;

    public long EarlierHits { get; } = (long?)given["earlierHits"] ?? 0;

    public bool IgnoresErrors { get; } = (bool?)given["ignoresErrors"] ?? false;

    public bool IsCompiledAhead { get; set; }

    public long Passes { get; set; }

    public long Hits { get; set; }

    /// <summary>The passes that the client knows of.</summary>
    public long Told { get; set; }
}
