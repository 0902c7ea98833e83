using Engine.Expressions;
using Engine.Inspection;

namespace Engine.Compiling;

/// <summary>A variable that compiled code uses where it lies, or else a copy of it that cannot be assigned.</summary>
internal sealed record Input(string Name, Value Value, TypeName Type, bool IsCopy)
{
    public bool IsConstant => Value is Constant { IsLiteral: true } && Type.FullName != "System.Object";

    /// <summary>Such a type cannot be a type argument, and is always on the stack.</summary>
    public bool IsStackOnly => !IsCopy && Value is Remote { Type: { IsRefLike: true } or { FullName: "*" } };

    public static Input Of(string name, Value value, NameScope scope)
    {
        if (value is Description description)
        {
            string text =
                description.Text.StartsWith('<') ? description.Text : "a struct of a frame that has been left";
            throw new EvaluationFailure($"{name} cannot be used, as it is {text}");
        }
        TypeName type =
            scope.DeclaredTypeOf(value) ?? scope.Invoker.Debuggee.Types.Of(value)?.Name ?? new("System.String");
        // Optimized code may keep a variable in a register, or give its place to another.
        bool isInPlace = scope.Frame is not RecordedFrame && value is Remote remote && !remote.Slot.IsHandle
            && (scope.Frame.Method is { Module.RunsOptimized: false } || remote.Locate().Owner is not null);
        return new Input(name, value, type, !isInPlace);
    }

    /// <summary>
    /// What <see cref="Scaffold"/> takes for it: an object, the address of a reference, and an offset.
    /// </summary>
    public Value[] Arguments()
    {
        if (IsCopy && Value is Remote { Type.IsRefLike: true })
        {
            throw new EvaluationFailure($"{Name} is a ref struct in optimized code, which an expression cannot reach");
        }
        var (owner, reference, offset) = IsCopy ? (Value, 0, 0)
            : IsStackOnly ? (null, 0, ((Remote)Value).Slot.Address)
            : ((Value?, ulong, ulong))((Remote)Value).Locate();
        return [owner ?? Constant.Null, new Constant((long)reference), new Constant((long)offset)];
    }
}
