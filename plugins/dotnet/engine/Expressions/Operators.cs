namespace Engine.Expressions;

/// <summary>
/// C#'s operators: computed here for numbers, enums and strings, and called in the program where a type defines its
/// own.
/// </summary>
internal sealed class Operators(Invoker invoker)
{
    private static readonly Dictionary<string, string> MethodNames = new()
    {
        ["+"] = "op_Addition", ["-"] = "op_Subtraction", ["*"] = "op_Multiply", ["/"] = "op_Division",
        ["%"] = "op_Modulus", ["&"] = "op_BitwiseAnd", ["|"] = "op_BitwiseOr", ["^"] = "op_ExclusiveOr",
        ["=="] = "op_Equality", ["!="] = "op_Inequality", ["<"] = "op_LessThan", ["<="] = "op_LessThanOrEqual",
        [">"] = "op_GreaterThan", [">="] = "op_GreaterThanOrEqual",
    };

    public static bool IsTrue(Value value) =>
        value.Read() is Constant { Data: bool flag }
            ? flag
            : throw new DebuggerException($"Expected a bool, but got {value.TypeText ?? "null"}");

    public static bool IsNull(Value value) => value.Read() is Constant { Data: null };

    public Value Unary(string sign, Value operand) => (sign, operand.Read()) switch
    {
        ("!", var flag) => new Constant(!IsTrue(flag)),
        (_, Constant { Data: null }) => Constant.Null,
        ("+", var same) => same,
        ("-", Constant { Data: uint } number) => Binary("*", new Constant(-1L), number),
        ("-", Constant number) => Binary("*", new Constant(-1), number),
        ("~", Constant number) =>
            Binary(
                "^", number, new Constant(Numbers.Convert(-1, Numbers.Apply("+", number, number).GetType().FullName!))),
        ("-", Remote remote) => new Members(invoker).Call(new StaticMembers(remote.Type), "op_UnaryNegation", [remote]),
        _ => throw new DebuggerException($"The operator {sign} does not apply to {operand.TypeText}"),
    };

    public Value Binary(string sign, Value leftOperand, Value rightOperand)
    {
        Value left = leftOperand.Read(), right = rightOperand.Read();
        bool isEquality = sign is "==" or "!=";
        if (sign == "+" && (LengthOf(left) ?? LengthOf(right)) is not null)
        {
            return new Constant(invoker.ToText(left) + invoker.ToText(right));
        }
        // An operator that the source's types do not have, or that can tell a null, may apply.
        invoker.RequireSure(() => IsNull(left) || IsNull(right)
            ? sign is not ("+" or "&" or "|") && !(HasOwnEquality(left) || HasOwnEquality(right))
            : !isEquality || (IsAsDeclared(leftOperand) && IsAsDeclared(rightOperand)));
        if (IsNull(left) || IsNull(right))
        {
            if (isEquality) return Verdict(IsNull(left) == IsNull(right));
            return sign is "<" or "<=" or ">" or ">=" ? new Constant(false) : Constant.Null;
        }
        if (isEquality && LengthOf(left) is int length && LengthOf(right) is int other)
        {
            return Verdict(length == other && invoker.ToText(left) == invoker.ToText(right));
        }
        if (left is Constant a && right is Constant b) return OnConstants(sign, a, b) ?? throw Unsuited();
        if (UserDefined(sign, left, right) is { } result) return result;
        if (isEquality && left is Remote { IsReference: true } one && right is Remote { IsReference: true } another)
        {
            return Verdict(one.Slot.Target == another.Slot.Target);
        }
        throw Unsuited();

        Constant Verdict(bool isEqual) => new(isEqual == (sign == "=="));

        DebuggerException Unsuited() =>
            new($"The operator {sign} does not apply to {left.TypeText} and {right.TypeText}");
    }

    /// <summary>As Equals decides, which Contains and constant patterns go by.</summary>
    public bool AreEqual(Value left, Value right)
    {
        if (left.Read() is Remote { IsString: false } remote && !IsNull(right))
        {
            return IsTrue(new Members(invoker).Call(remote, nameof(Equals), [right]));
        }
        bool areAlike = IsNull(left) || IsNull(right) || KindOf(left.Read()) == KindOf(right.Read());
        return areAlike && IsTrue(Binary("==", left, right));

        static string KindOf(Value read) =>
            read is Constant { EnumType: null } constant && Numbers.Is(constant.Data) ? "number" : read.TypeText!;
    }

    public int Compare(Value left, Value right)
    {
        if (IsNull(left) || IsNull(right)) return IsNull(right).CompareTo(IsNull(left));
        if (left.Read() is Constant { Data: not (string or bool) })
        {
            return IsTrue(Binary("<", left, right)) ? -1 : IsTrue(Binary(">", left, right)) ? 1 : 0;
        }
        return (int)((Constant)new Members(invoker).Call(left, nameof(IComparable.CompareTo), [right]).Read()).Data!;
    }

    public Value Cast(Value value, TargetType type)
    {
        Value read = value.Read();
        if (type.IsNullable) return IsNull(read) ? read : Cast(read, type.Arguments[0]);
        if (read is Constant { Data: { } data } && Numbers.Is(data))
        {
            if (type.IsEnum) return new Constant(Numbers.Convert(data, Enums.UnderlyingType(type)), type);
            if (Primitives.Has(type.FullName)) return new Constant(Numbers.Convert(data, type.FullName));
        }
        invoker.RequireSure(() => read is Remote || IsNull(read) || type.IsValueType);
        if (IsOfType(read, type) || (IsNull(read) && !type.IsValueType)) return (read as Remote)?.As(type.Name) ?? read;
        throw new DebuggerException($"Cannot convert {read.TypeText ?? "null"} to {type.DisplayName}");
    }

    public bool IsOfType(Value value, TargetType type) => invoker.Debuggee.Types.Of(value)?.IsA(type.Name) ?? false;

    private static bool HasOwnEquality(Value read) => read is Remote { Type.IsUserCode: true } remote
        && remote.Type.Methods("op_Equality").Any(each => !each.Method.IsCompilerGenerated);

    private static bool IsAsDeclared(Value operand) =>
        operand is not Remote { IsExact: false, Type.IsNullable: false } remote
        || !(remote.Type.IsValueType || remote.Type.Methods("op_Equality").Any());

    private static int? LengthOf(Value read) => read switch
    {
        Constant { Data: string text } => text.Length,
        Remote { IsString: true } text => text.StringLength,
        _ => null,
    };

    private static Constant? OnConstants(string sign, Constant left, Constant right)
    {
        if (left.Data is bool a && right.Data is bool b)
        {
            return sign switch
            {
                "==" => new(a == b), "!=" or "^" => new(a != b), "&" => new(a & b), "|" => new(a | b), _ => null
            };
        }
        if (!Numbers.Is(left.Data) || !Numbers.Is(right.Data)) return null;
        object result = Numbers.Apply(sign, left, right);
        bool isDistance = sign == "-" && right.EnumType is not null;
        if (result is bool || isDistance || (left.EnumType ?? right.EnumType) is not { } type)
        {
            return new Constant(result);
        }
        return new Constant(Numbers.Convert(result, Enums.UnderlyingType(type)), type);
    }

    private Value? UserDefined(string sign, Value left, Value right)
    {
        if (!MethodNames.TryGetValue(sign, out string? name)) return null;
        IEnumerable<Callable> candidates =
            new[] { left, right }.OfType<Remote>().SelectMany(operand => operand.Type.Methods(name));
        TypeCatalog types = invoker.Debuggee.Types;
        if (Overloads.Choose(candidates, [left, right], types) is not var (method, arguments)) return null;
        invoker.RequireSure(() => Overloads.IsSure(method, candidates, [left, right], types));
        return invoker.Call(method, null, arguments);
    }
}
