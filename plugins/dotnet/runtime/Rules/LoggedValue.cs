using System.Collections;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace DebugmcpRuntime;

/// <summary>A logpoint's value, for the kinds that the engine would show with the same text.</summary>
internal static class LoggedValue
{
    /// <summary>The engine cuts no structure that is shorter.</summary>
    private const int MaxStructure = 300;

    private static readonly ConditionalWeakTable<Assembly, object> isDebugBuild = [];

    /// <summary>As JSON. Null for any other kind.</summary>
    public static string? Of(object? value)
    {
        if (!IsPlain(value, 0)) return null;
        string text = Preview.Of(value, value is string ? Preview.TextRoom : 16 * MaxStructure);
        if (text.Contains('…') || text.Contains("[Circular]") || (value is not string && text.Length > MaxStructure))
        {
            return null;
        }
        if (value is null or Array or Enum || Shape.Of(value) is not { IsSystem: false, Name: var type })
        {
            return Json.Quote(text);
        }
        return $"{{\"value\":{Json.Quote(text[(type.Length + 1)..])},\"type\":{Json.Quote(type)}}}";
    }

    private static bool IsPlain(object? value, int depth)
    {
        if (value is null or string or Enum or decimal or DateTime or DateTimeOffset or TimeSpan or Guid) return true;
        Type type = value.GetType();
        if (type.IsPrimitive || depth >= Preview.MaxDepth) return type.IsPrimitive;
        Shape shape = Shape.Of(value);
        if (type.IsSZArray || shape is { IsSystem: true, Name: "List" or "Dictionary" or "HashSet" })
        {
            return ((IEnumerable)value).Cast<object?>().Take(MaxStructure).All(item => IsPlain(item, depth + 1));
        }
        if (shape is { IsSystem: true, Name: "KeyValuePair" })
        {
            return IsPlain(shape.Read(value, 0), depth) && IsPlain(shape.Read(value, 1), depth);
        }
        return (shape.IsSystem ? shape.Name == "ValueTuple" : IsUsers(type))
            && shape.Shown.Count > 0
            && shape.Shown.TrueForAll(field => IsPlain(shape.Read(value, field.Index), depth + 1));
    }

    /// <summary>The engine shows the private fields of those only.</summary>
    private static bool IsUsers(Type type) =>
        !type.IsGenericType && !type.Name.StartsWith('<') && (type.IsValueType || type.BaseType == typeof(object))
        && (bool)isDebugBuild.GetValue(
        type.Assembly, assembly => assembly.GetCustomAttribute<DebuggableAttribute>()?.IsJITOptimizerDisabled == true);
}
