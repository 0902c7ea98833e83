using System.Buffers;
using System.Collections;
using System.Globalization;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Unicode;
using System.Threading.Tasks;

namespace DebugmcpRuntime;

/// <summary>A value in one line, in the debugger's notation. It is made from fields alone.</summary>
internal static class Preview
{
    public const int TextRoom = 1000, MaxDepth = 3;
    private const int Room = 160, MinInnerString = 24;
    /// <summary>A list of calls shows 120 characters of a value, and a collection's count must be among them.</summary>
    private const int CutRoom = 98;

    private static readonly ConditionalWeakTable<object, string> identities = [];
    private static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;
    private static long lastIdentity;
    /// <summary>By depth, the objects that are being written.</summary>
    [ThreadStatic] private static object?[]? around;

    /// <summary>A value as an event holds it.</summary>
    public static string Encode(object? value)
    {
        if (value is int number) return string.Create(Invariant, stackalloc char[16], $"\"{number}\"");
        if (value == Shape.Unknown) return "null";
        string text = Json.Quote(Of(value, value is string or SpanCopy { Start: string } ? TextRoom : Room));
        return value is not (null or string) && Shape.Of(value).HasIdentity ? $"[{text},{IdentityOf(value)}]" : text;
    }

    public static string IdentityOf(object value) => identities.GetValue(value, static _ => $"{++lastIdentity}");

    public static string Of(object? value, int room)
    {
        var text = new StringBuilder();
        try
        {
            Write(text, value, room, 0);
        }
        catch (Exception)
        {
            // Another thread changed a collection meanwhile, or a field's type cannot be loaded.
            text.Append('…');
        }
        if (around is not null) Array.Clear(around);
        return text.ToString();
    }

    /// <param name="end">The length of the text at which to stop adding parts.</param>
    private static void Write(StringBuilder text, object? value, int end, int depth)
    {
        switch (value)
        {
            case null: text.Append("null"); return;
            case string whole: WriteString(text, whole, whole.Length, end); return;
            case bool flag: text.Append(flag ? "true" : "false"); return;
            case char character: Quote(text, [character], '\''); return;
            case Enum: text.Append(value.ToString()!.Replace(", ", " | ")); return;
            case SpanCopy { Start: string start } span: WriteString(text, start, span.Length, end); return;
            case char[] characters: Write(text, SpanCopy.Of<char>(characters), end, depth); return;
            case SpanCopy { Start: byte[] start } span when WriteUtf8(text, start, span.Length, end): return;
            case byte[] bytes when WriteUtf8(text, bytes, bytes.Length, end): return;
            case ArraySegment<byte> segment: Write(text, SpanCopy.Of<byte>(segment), end, depth); return;
            case MemoryStream when value.GetType() == typeof(MemoryStream)
                && Shape.Follow(value, ["MemoryStream:_buffer"]) is byte[] buffer:
                int origin = (int)Shape.Follow(value, ["MemoryStream:_origin"])!;
                int length = (int)Shape.Follow(value, ["MemoryStream:_length"])!;
                Write(text, SpanCopy.Of<byte>(buffer.AsSpan(origin..length)), end, depth);
                return;
            case SpanCopy span:
                WriteItems(text, ((Array)span.Start).GetEnumerator(), span.Length, "[]", end, depth);
                return;
            case Array when IsAround(value, depth): text.Append("[Circular]"); return;
            case Array array: WriteItems(text, array.GetEnumerator(), array.Length, "[]", end, depth); return;
            case StringBuilder built:
                WriteString(text, built.ToString(0, Math.Min(built.Length, end)), built.Length, end);
                return;
        }
        Shape shape = Shape.Of(value);
        if (value == Shape.Unknown) text.Append('?');
        else if (IsAround(value, depth)) text.Append("[Circular]");
        else if (shape.IsSystem && TextOf(value) is { } plain) text.Append(plain);
        else if (shape.HasItems)
        {
            WriteItems(text, shape.Enumerate(value), shape.CountOf(value), shape.IsMap ? "{}" : "[]", end, depth);
        }
        else if (shape.Content is { } content && depth < MaxDepth * 2)
        {
            Write(text, Shape.Follow(value, [content]), end, depth + (shape.IsSystem ? 0 : 1));
        }
        else if (value is Exception)
        {
            Write(text.Append(shape.Name).Append('('), Shape.Follow(value, ["Exception:_message"]), end, depth + 1);
            text.Append(')');
            if (Shape.Follow(value, ["Exception:_innerException"]) is not { } inner) return;
            if (depth >= MaxDepth) text.Append(" ---> …");
            else Write(text.Append(" ---> "), inner, end, depth + 1);
        }
        else if (value is Task task) WriteTask(text, task, end, depth);
        else if (shape is { IsSystem: true, Name: "KeyValuePair" or "DictionaryEntry" })
        {
            Write(text, shape.Read(value, 0), (text.Length + end) / 2, depth);
            Write(text.Append(": "), shape.Read(value, 1), end, depth);
        }
        else if (shape is { IsSystem: true, Name: "Memory" or "ReadOnlyMemory" } && SliceOf(value, shape) is { } slice)
        {
            Write(text, slice, end, depth);
        }
        else WriteObject(text, value, shape, end, depth);
    }

    private static bool IsAround(object value, int depth)
    {
        around ??= new object?[2 * MaxDepth + 2];
        for (int outer = 0; outer < depth; outer++)
        {
            if (around[outer] == value) return true;
        }
        around[depth] = value;
        return false;
    }

    private static string? TextOf(object value) => value switch
    {
        DateTime time => time.ToString("yyyy-MM-ddTHH:mm:ss.FFFFFFF", Invariant)
            + time.Kind switch { DateTimeKind.Utc => "Z", DateTimeKind.Local => " (local)", _ => "" },
        DateTimeOffset moment => moment.ToString("yyyy-MM-ddTHH:mm:ss.FFFFFFFzzz", Invariant),
        DateOnly date => date.ToString("O", Invariant),
        TimeOnly time => time.ToTimeSpan().ToString(),
        TimeZoneInfo zone => zone.Id,
        Index or Range or Version => value.ToString(),
        IFormattable number and ValueType => number.ToString(null, Invariant),
        Type type when type.GetType().Name == "RuntimeType" => $"typeof({type.Name})",
        _ => null,
    };

    private static SpanCopy? SliceOf(object memory, Shape shape)
    {
        // The top bit of the index says that the array is pinned.
        var (start, length) = ((int)shape.Read(memory, 1)! & int.MaxValue, (int)shape.Read(memory, 2)!);
        return shape.Read(memory, 0) switch
        {
            string text => SpanCopy.Of(text.AsSpan(start, length)),
            char[] characters => SpanCopy.Of<char>(characters.AsSpan(start, length)),
            byte[] bytes => SpanCopy.Of<byte>(bytes.AsSpan(start, length)),
            Array array => new SpanCopy(
                Enumerable.Range(start, Math.Min(length, 64)).Select(index => array.GetValue(index)).ToArray(), length),
            _ => null,
        };
    }

    private static void WriteTask(StringBuilder text, Task task, int end, int depth)
    {
        text.Append("Task { Status = ").Append(task.Status.ToString());
        if (task.IsCompletedSuccessfully && depth < MaxDepth && Shape.Follow(task, ["Task`1:m_result"]) is var result
            && result != Shape.Unknown && result?.GetType().Name != "VoidTaskResult")
        {
            Write(text.Append(", Result = "), result, end, depth + 1);
        }
        text.Append(" }");
    }

    private static void WriteItems(
        StringBuilder text, IEnumerator items, int? count, string brackets, int end, int depth)
    {
        text.Append(brackets[0]);
        int index = 0, kept = 0;
        for (; text.Length < end && depth < MaxDepth && items.MoveNext(); index++)
        {
            Write(text.Append(index > 0 ? ", " : ""), items.Current, end, depth + 1);
            if (text.Length <= CutRoom) kept = text.Length;
        }
        if (count is null ? items.MoveNext() : index < count)
        {
            if (depth == 0 && kept > 0) text.Length = kept;
            text.Append(index > 0 ? ", …" : "…")
                .Append(count switch { null => "", 1 => " 1 item", _ => $" {count} items" });
        }
        (items as IDisposable)?.Dispose();
        text.Append(brackets[1]);
    }

    private static void WriteObject(StringBuilder text, object value, Shape shape, int end, int depth)
    {
        if (shape.Shown.Count == 0)
        {
            text.Append('{').Append(shape.Name).Append('}');
            return;
        }
        bool isTuple = shape is { IsSystem: true, Name: "ValueTuple" or "Tuple" };
        text.Append(isTuple ? "(" : shape.Name == "" ? "{ " : $"{shape.Name} {{ ");
        string separator = "";
        foreach (var (name, index) in shape.Shown)
        {
            text.Append(separator);
            if (text.Length >= end || depth >= MaxDepth)
            {
                text.Append('…');
                break;
            }
            if (!isTuple) text.Append(name).Append(" = ");
            // One large field must leave room for the others.
            Write(text, shape.Read(value, index), index == shape.Shown[^1].Index ? end
                : (text.Length + end) / 2, depth + 1);
            separator = ", ";
        }
        text.Append(isTuple ? ")" : " }");
    }

    private static void WriteString(StringBuilder text, string start, int length, int end)
    {
        int shown = Math.Min(start.Length, Math.Max(end - text.Length, MinInnerString));
        Quote(text, start.AsSpan(0, shown), '"');
        if (shown < length) text.Insert(text.Length - 1, '…');
    }

    /// <summary>False unless the bytes are text. Zeros may fill the rest of a buffer.</summary>
    private static bool WriteUtf8(StringBuilder text, byte[] start, int length, int end)
    {
        int shown = Math.Min(start.Length, Math.Max(end - text.Length, MinInnerString));
        char[] characters = new char[shown];
        var status = Utf8.ToUtf16(start.AsSpan(0, shown), characters, out _, out int count, false, shown == length);
        string decoded = new(characters, 0, count), used = decoded.TrimEnd('\0');
        if (status == OperationStatus.InvalidData || used.Length < (used == decoded ? 1 : 4)
            || used.Any(each => char.IsControl(each) && each is not ('\n' or '\r' or '\t'))) return false;
        WriteString(text, decoded, shown < length ? int.MaxValue : count, end);
        text.Append("u8");
        return true;
    }

    private static void Quote(StringBuilder text, ReadOnlySpan<char> raw, char quote)
    {
        text.Append(quote);
        for (int index = 0; index < raw.Length; index++)
        {
            char next = raw[index];
            if (index + 1 < raw.Length && char.IsSurrogatePair(next, raw[index + 1]))
            {
                text.Append(next).Append(raw[++index]);
            }
            else if (next == quote || next == '\\') text.Append('\\').Append(next);
            else if (!char.IsControl(next) && !char.IsSurrogate(next)) text.Append(next);
            else text.Append(
                "\n\r\t\0".IndexOf(next) is >= 0 and var known ? $"\\{"nrt0"[known]}" : $"\\u{(int)next:x4}");
        }
        text.Append(quote);
    }
}
