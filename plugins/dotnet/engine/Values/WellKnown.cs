using System.Numerics;
using System.Runtime.InteropServices;

namespace Engine.Values;

/// <summary>The text of the framework's common types, made from their fields.</summary>
internal static class WellKnown
{
    /// <summary>Null for any other type.</summary>
    public static string? TextOf(Remote value) => value.Type.FullName switch
    {
        "*" => $"0x{value.Slot.Target:x}",
        "System.RuntimeType" when TypeOf(value) is { } type => $"typeof({type.DisplayName})",
        "System.Index" => Copy<Index>(value),
        "System.Range" => Copy<Range>(value),
        "System.Half" => Copy<Half>(value),
        "System.Int128" => Copy<Int128>(value),
        "System.UInt128" => Copy<UInt128>(value),
        "System.Version" => string.Join('.', value.Type.Declared.Fields.Where(field => !field.IsStatic)
            .Select(field => value.Field(field).ToInt()).Where(part => part >= 0)),
        _ => TextOfCopy(CopyOf(value)),
    };

    /// <summary>A date, a time, a Guid or a BigInteger as the engine's own. Null for any other type.</summary>
    public static object? CopyOf(Remote value) => value.Type.FullName switch
    {
        "System.DateTime" => ReadDateTime(value),
        "System.DateTimeOffset" => new DateTimeOffset(ReadDateTime(value["_dateTime"]).Ticks, TimeSpan.Zero)
            .ToOffset(TimeSpan.FromMinutes(value["_offsetMinutes"].ToInt())),
        "System.DateOnly" => DateOnly.FromDayNumber(BitConverter.ToInt32(value.Content.Bytes)),
        "System.TimeOnly" => new TimeOnly(BitConverter.ToInt64(value.Content.Bytes)),
        "System.TimeSpan" => TimeSpan.FromTicks(BitConverter.ToInt64(value.Content.Bytes)),
        "System.Guid" => new Guid(value.Content.Bytes),
        "System.Numerics.BigInteger" => ReadBigInteger(value),
        _ => null,
    };

    public static string? TextOfCopy(object? copy) => copy switch
    {
        // The offset of a local time would be that of the engine's time zone.
        DateTime time => time.ToString("yyyy-MM-ddTHH:mm:ss.FFFFFFF")
            + time.Kind switch { DateTimeKind.Utc => "Z", DateTimeKind.Local => " (local)", _ => "" },
        DateTimeOffset moment => moment.ToString("yyyy-MM-ddTHH:mm:ss.FFFFFFFzzz"),
        DateOnly date => date.ToString("O"),
        TimeOnly time => time.ToTimeSpan().ToString(),
        TimeSpan or Guid or BigInteger => copy.ToString(),
        _ => null,
    };

    /// <summary>
    /// The type that a System.Type stands for. Null for a pointer, an open generic type and the like.
    /// </summary>
    public static TargetType? TypeOf(Remote runtimeType)
    {
        const long notAMethodTable = 2;
        long handle = BitConverter.ToInt64(runtimeType["m_handle"].Content.Bytes);
        try
        {
            return handle == 0 || (handle & notAMethodTable) != 0
                ? null
                : runtimeType.Debuggee.Types.Of(runtimeType.Debuggee.Process.TypeAt((nint)handle));
        }
        catch (CorException)
        {
            return null;
        }
    }

    /// <summary>What stands for the fields of a task or a lazy value. Null for any other.</summary>
    public static IEnumerable<Variable>? PartsOf(Remote value) => value.Type.FullName switch
    {
        _ when Tasks.IsTask(value) => Tasks.Summarize(value),
        "System.Threading.Tasks.ValueTask`1" when value["_obj"].IsNull => [new Variable("Result", value["_result"])],
        "System.Threading.Tasks.ValueTask`1" or "System.Threading.Tasks.ValueTask" when Tasks.IsTask(value["_obj"]) =>
            Tasks.Summarize(value["_obj"]),
        "System.Lazy`1" => value["_state"].IsNull
            ? [new Variable("Value", value["_value"])]
            : [new Variable("IsValueCreated", new Constant(false))],
        _ => null,
    };

    private static string Copy<T>(Remote value) where T : struct => $"{MemoryMarshal.Read<T>(value.Content.Bytes)}";

    private static DateTime ReadDateTime(Remote value) => MemoryMarshal.Read<DateTime>(value.Content.Bytes);

    /// <summary>A small one is all in its sign. Null for one that is too long to show.</summary>
    private static BigInteger? ReadBigInteger(Remote value)
    {
        const int maxWords = 256;
        Remote bits = value["_bits"];
        if (bits.IsNull) return value["_sign"].ToInt();
        if (bits.Content.ElementCount > maxWords) return null;
        CorValue first = bits.Element(0).Slot;
        byte[] bytes = value.Debuggee.Process.Read(first.Address, first.Size * bits.Content.ElementCount);
        return value["_sign"].ToInt() * new BigInteger(bytes, isUnsigned: true);
    }
}
