using System.Numerics;

namespace Engine.Values;

/// <summary>IL's operators on integers and references. Each takes its operands off the stack.</summary>
internal static class IlOperators
{
    public static bool IsTaken(ILOpCode branch, Stack<object> stack) => branch switch
    {
        ILOpCode.Br => true,
        ILOpCode.Brtrue => Convert.ToInt64(ToInteger(stack.Pop())) != 0,
        ILOpCode.Brfalse => Convert.ToInt64(ToInteger(stack.Pop())) == 0,
        ILOpCode.Leave => throw new NotSupportedException(),
        _ => Apply(branch, stack) is 1,
    };

    public static object Apply(ILOpCode op, Stack<object> stack)
    {
        object right = ToInteger(Pop(stack));
        return op switch
        {
            ILOpCode.Conv_i4 or ILOpCode.Conv_u4 => (object)(int)Convert.ToInt64(right),
            ILOpCode.Conv_i8 => Convert.ToInt64(right),
            ILOpCode.Conv_u8 => right is int narrow ? (long)(uint)narrow : right,
            ILOpCode.Conv_u1 => (int)(byte)Convert.ToInt64(right),
            ILOpCode.Conv_i2 => (int)(short)Convert.ToInt64(right),
            ILOpCode.Conv_u2 => (int)(ushort)Convert.ToInt64(right),
            _ => ToInteger(Pop(stack)) switch
            {
                int left when right is int other => Binary(op, left, other, ((uint)left).CompareTo((uint)other)),
                var left when Convert.ToInt64(left) is var a && Convert.ToInt64(right) is var b =>
                    Binary(op, a, b, ((ulong)a).CompareTo((ulong)b)),
                _ => throw new NotSupportedException(),
            },
        };
    }

    private static object Pop(Stack<object> stack) =>
        stack.TryPop(out object? top) ? top : throw new NotSupportedException();

    private static object Binary<T>(ILOpCode op, T a, T b, int unsignedOrder)
        where T : IBinaryInteger<T> => op switch
        {
            ILOpCode.Add => a + b,
            ILOpCode.Sub => a - b,
            ILOpCode.Mul => a * b,
            ILOpCode.And => a & b,
            ILOpCode.Or => a | b,
            ILOpCode.Xor => a ^ b,
            ILOpCode.Shl => a << int.CreateTruncating(b),
            ILOpCode.Shr => a >> int.CreateTruncating(b),
            ILOpCode.Shr_un => a >>> int.CreateTruncating(b),
            _ => (object)(Holds(op, a.CompareTo(b), unsignedOrder) ? 1 : 0),
        };

    private static bool Holds(ILOpCode comparison, int order, int unsignedOrder) => comparison switch
    {
        ILOpCode.Ceq or ILOpCode.Beq => order == 0,
        ILOpCode.Bne_un => order != 0,
        ILOpCode.Cgt or ILOpCode.Bgt => order > 0,
        ILOpCode.Clt or ILOpCode.Blt => order < 0,
        ILOpCode.Bge => order >= 0,
        ILOpCode.Ble => order <= 0,
        ILOpCode.Cgt_un or ILOpCode.Bgt_un => unsignedOrder > 0,
        ILOpCode.Clt_un or ILOpCode.Blt_un => unsignedOrder < 0,
        ILOpCode.Bge_un => unsignedOrder >= 0,
        ILOpCode.Ble_un => unsignedOrder <= 0,
        _ => throw new NotSupportedException(),
    };

    /// <summary>As IL's stack holds it: an int or a long. A reference is its address.</summary>
    public static object ToInteger(object operand) => operand switch
    {
        int or long => operand,
        Constant { Data: null } => 0L,
        Remote { IsReference: true } reference => (long)reference.Slot.Target,
        Remote { Type.IsNullable: false } field when field.Read() is Constant { Data: { } data } => data switch
        {
            bool or char or sbyte or byte or short or ushort or int => (object)Convert.ToInt32(data),
            uint number => (int)number,
            long number => number,
            ulong number => (long)number,
            _ => throw new NotSupportedException(),
        },
        _ => throw new NotSupportedException(),
    };
}
