using System.Diagnostics;
using System.Reflection;

namespace Engine.Values;

/// <summary>The properties of a library's objects, as far as their fields tell. No code runs in the program.</summary>
internal static class LibraryProperties
{
    private const int MaxTextLength = 100_000;

    /// <summary>Null if only the getter can tell.</summary>
    public static Value? Read(Property property, Remote owner)
    {
        if (property.Getter.Owner.IsUserCode) return null;
        if (CopyOf(owner) is { } copy) return ReadCopy(copy, property, owner.Debuggee.Types);
        return (property.Getter.Owner.FullName, property.Name) switch
        {
            (_, "Message") when owner.Type.DerivesFrom("System.Exception") =>
                ExceptionMessages.Read(owner) is { } message ? new Constant(message) : null,
            ("System.Text.RegularExpressions.Capture", "Value") => ReadCapture(owner),
            ("System.IO.FileInfo", "Name") => PartOfPath(owner, Path.GetFileName),
            ("System.IO.FileInfo", "DirectoryName") => PartOfPath(owner, Path.GetDirectoryName),
            ("System.Diagnostics.Stopwatch", "Elapsed") when Elapsed(owner) is { } elapsed =>
                new Description(elapsed.ToString(), nameof(TimeSpan)),
            ("System.Diagnostics.Stopwatch", "ElapsedMilliseconds") when Elapsed(owner) is { } elapsed =>
                new Constant(elapsed.Ticks / TimeSpan.TicksPerMillisecond),
            ("System.RuntimeType", "Name") when WellKnown.TypeOf(owner) is { Module: not null } type =>
                new Constant(type.SimpleName),
            _ => GetterReader.TryRead(property.Getter, owner),
        };
    }

    /// <summary>An equal object in the engine's own runtime, whose getters can then run here.</summary>
    private static object? CopyOf(Remote value) =>
        value.Type.FullName == "System.Uri" ? CopyUri(value) : WellKnown.CopyOf(value);

    private static Uri? CopyUri(Remote uri)
    {
        Remote parser = uri["_syntax"], flags = uri["_flags"];
        Remote text = uri["_originalUnicodeString"] is { IsString: true } original ? original : uri["_string"];
        // Both a parser of the program's and this option change how the text is split.
        Field? option = flags.Type.Declared.Fields.Find(each => each.RawName == "DisablePathAndQueryCanonicalization");
        bool hasOption = (Convert.ToUInt64(option?.ConstantValue) & BitConverter.ToUInt64(flags.Content.Bytes)) != 0;
        if (hasOption || !text.IsString || text.StringLength > MaxTextLength) return null;
        if (!parser.IsNull && parser.Type.SimpleName != "BuiltInUriParser") return null;
        return Uri.TryCreate(text.ReadString(), parser.IsNull ? UriKind.Relative : UriKind.Absolute, out Uri? copy)
            ? copy
            : null;
    }

    private static Value? ReadCopy(object copy, Property property, TypeCatalog types)
    {
        // These depend on the program's time zone and globalization settings.
        if (property.Name is nameof(DateTimeOffset.LocalDateTime) or nameof(Uri.IdnHost)) return null;
        try
        {
            return copy.GetType().GetProperty(property.Name) is { } own ? ToValue(own.GetValue(copy)) : null;
        }
        catch (TargetInvocationException)
        {
            return null;
        }

        Value? ToValue(object? result) => result switch
        {
            null or string or bool or int or long or double => new Constant(result),
            string[] texts => new Sequence([.. texts.Select(text => new Constant(text))]),
            Enum member when types.Find(property.Getter.ReturnType) is { } type =>
                new Constant(Convert.ChangeType(member, member.GetTypeCode()), type),
            _ => WellKnown.TextOfCopy(result) is { } text ? new Description(text, result.GetType().Name) : null,
        };
    }

    private static Constant PartOfPath(Remote file, Func<string, string?> part) =>
        new(part(file["FullPath"].ReadString()));

    /// <summary>Null while it runs.</summary>
    private static TimeSpan? Elapsed(Remote stopwatch) =>
        stopwatch["_isRunning"].Read() is Constant { Data: false }
            ? Stopwatch.GetElapsedTime(0, BitConverter.ToInt64(stopwatch["_elapsed"].Content.Bytes))
            : null;

    private static Constant? ReadCapture(Remote capture)
    {
        Remote text = capture["<Text>k__BackingField"];
        int start = capture["<Index>k__BackingField"].ToInt(), length = capture["<Length>k__BackingField"].ToInt();
        return text.IsString && length <= MaxTextLength ? new Constant(text.ReadString(start, length)) : null;
    }
}
