namespace Engine.Expressions;

/// <summary>
/// Chooses the method that suits some arguments. The runtime does not check, and a wrong type would corrupt the
/// program.
/// </summary>
internal static class Overloads
{
    private const int ToBase = 40, ToObject = 50;

    /// <summary>The best method, with its arguments and the defaults of the rest.</summary>
    public static (Callable Method, List<Value> Arguments)? Choose(
        IEnumerable<Callable> candidates, IReadOnlyList<Value> given, TypeCatalog types)
    {
        (Callable, List<Value>)? best = null;
        int lowest = int.MaxValue;
        foreach (Callable candidate in candidates)
        {
            if (!candidate.CanBeCalled || candidate.Parameters.Length < given.Count) continue;
            List<Value?> arguments =
            [
                .. candidate.Parameters.Select((type, index) =>
                    index < given.Count ? given[index] : DefaultOf(candidate, index, types))
            ];
            List<int?> costs =
            [
                .. arguments.Select((argument, index) =>
                    argument is null
                        ? null
                        : index < given.Count ? Cost(argument, candidate.Parameters[index], types)
                        : 1)
            ];
            if (costs.Contains(null) || costs.Sum() >= lowest) continue;
            lowest = costs.Sum() ?? 0;
            best = (candidate, [.. arguments.OfType<Value>()]);
        }
        return best;
    }

    /// <summary>
    /// Whether the compiler, which goes by declared types and knows more conversions, would choose it too.
    /// </summary>
    public static bool IsSure(
        Callable chosen, IEnumerable<Callable> candidates, IReadOnlyList<Value> given, TypeCatalog types)
    {
        bool isExact = given.Count == chosen.Parameters.Length && given.Zip(chosen.Parameters).All(each =>
            each.First is not Remote { IsExact: false } && Cost(each.First, each.Second, types) == 0);
        return IsVisible(chosen)
            && candidates.Where(other => other.Method != chosen.Method && IsVisible(other)).All(other =>
            other.Parameters.Select(type => $"{type}").SequenceEqual(chosen.Parameters.Select(type => $"{type}"))
                ? chosen.Method.IsOverride
                : isExact || !MayTake(other));

        bool MayTake(Callable other) =>
            other.Parameters.Length == given.Count || other.DefaultOf(given.Count) is not null
            || other.Parameters is [.., { FullName: "[]" or "System.ReadOnlySpan`1" }];

        static bool IsVisible(Callable each) =>
            each.IsPublic || (each.Owner.IsUserCode && each.Method.Name.LastIndexOf('.') <= 0);
    }

    /// <summary>How well a value suits a type: zero is best, and null is not at all.</summary>
    public static int? Cost(Value value, TypeName type, TypeCatalog types)
    {
        if (type == TypeName.Unsupported) return null;
        if (type.FullName == "System.Object") return ToObject;
        if (type.FullName == "System.Nullable`1")
        {
            return value.Read() is Constant { Data: null } ? 1 : Cost(value, type.Arguments[0], types) + 1;
        }
        TargetType? actual = types.Of(value);
        return value.Read() switch
        {
            Constant { Data: null } => IsReference(type, types) ? 1 : null,
            Constant { Data: { } data, EnumType: null } when Primitives.Has(type.FullName) =>
                Numbers.Distance(data, type.FullName),
            _ when actual?.Name.ToString() == type.ToString() => 0,
            _ => actual?.IsA(type) is true ? ToBase : null,
        };
    }

    private static bool IsReference(TypeName type, TypeCatalog types) =>
        type.FullName.StartsWith('[') || types.Find(type) is { IsValueType: false };

    /// <summary>Metadata has an enum's default as a number, and that of any other struct as a null.</summary>
    private static Value? DefaultOf(Callable method, int index, TypeCatalog types)
    {
        if (method.DefaultOf(index) is not { } value) return null;
        TypeName type = method.Parameters[index];
        if (value.Data is null) return IsReference(type, types) || type.FullName == "System.Nullable`1" ? value : null;
        return types.Find(type) is { IsEnum: true } enumType ? new Constant(value.Data, enumType) : value;
    }
}
