using System.Reflection.Metadata.Ecma335;
using MethodAttributes = System.Reflection.MethodAttributes;

namespace Engine.Values;

/// <summary>
/// Works out a library's property from the object's fields, by following the getter's IL inside the engine. It knows
/// only loads, integer operators, branches and calls of more such code, so nothing runs or changes in the program.
/// </summary>
internal sealed class GetterReader
{
    private const int MaxInstructions = 400, MaxCalls = 20;

    private int instructions, calls;

    /// <summary>Null if the getter does more than read.</summary>
    public static Value? TryRead(Callable getter, Remote owner)
    {
        try
        {
            return ToValue(new GetterReader().Follow(getter.Method, [owner]), getter.ReturnType, owner.Debuggee.Types);
        }
        catch (Exception error) when (error is NotSupportedException or DebuggerException)
        {
            return null;
        }
    }

    private static Value? ToValue(object? result, TypeName type, TypeCatalog types) => result switch
    {
        // IL needs no conversion between integers of one size, or to an enum.
        Remote { IsReference: false } field when field.Type.FullName != type.FullName =>
            ToValue(IlOperators.ToInteger(field), type, types),
        null or Value => (Value?)result,
        int flag when type.FullName == "System.Boolean" => new Constant(flag != 0),
        _ when Primitives.Has(type.FullName) => new Constant(Cast(result, type.FullName)),
        _ when types.Find(type) is { IsEnum: true } enumType =>
            new Constant(Cast(result, Enums.UnderlyingType(enumType)), enumType),
        _ => null,
    };

    private static object Cast(object number, string type) =>
        Primitives.Decode(type, BitConverter.GetBytes(Convert.ToInt64(number)));

    /// <summary>What the method returns: an int, a long, a <see cref="Value"/>, or null for nothing.</summary>
    private object? Follow(Method method, object[] arguments)
    {
        if (method.Module.IsUserCode || method.Code.Length == 0 || ++calls > MaxCalls)
        {
            throw new NotSupportedException();
        }
        using var code = new BinaryReader(new MemoryStream(method.Code));
        var stack = new Stack<object>();
        var locals = new Dictionary<int, object>();
        object Local(int index) => locals.GetValueOrDefault(index) ?? throw new NotSupportedException();

        while (++instructions <= MaxInstructions)
        {
            int first = code.ReadByte();
            var op = (ILOpCode)(first == 0xfe ? 0xfe00 | code.ReadByte() : first);
            switch (op)
            {
                case ILOpCode.Ret: return stack.TryPop(out object? result) ? result : null;
                case ILOpCode.Nop or ILOpCode.Volatile: break;
                case ILOpCode.Pop: stack.Pop(); break;
                case ILOpCode.Dup: stack.Push(stack.Peek()); break;
                case >= ILOpCode.Ldarg_0 and <= ILOpCode.Ldarg_3: stack.Push(arguments[op - ILOpCode.Ldarg_0]); break;
                case >= ILOpCode.Ldloc_0 and <= ILOpCode.Ldloc_3: stack.Push(Local(op - ILOpCode.Ldloc_0)); break;
                case >= ILOpCode.Stloc_0 and <= ILOpCode.Stloc_3: locals[op - ILOpCode.Stloc_0] = stack.Pop(); break;
                // Nothing is ever stored through an address, so the value can stand for it.
                case ILOpCode.Ldloc_s or ILOpCode.Ldloca_s: stack.Push(Local(code.ReadByte())); break;
                case ILOpCode.Stloc_s: locals[code.ReadByte()] = stack.Pop(); break;
                case ILOpCode.Ldfld or ILOpCode.Ldflda:
                    stack.Push(FieldOf(stack.Pop(), method, code.ReadInt32()));
                    break;
                case ILOpCode.Ldlen: stack.Push((long)AsRemote(stack.Pop()).Content.ElementCount); break;
                case ILOpCode.Ldnull: stack.Push(Constant.Null); break;
                case >= ILOpCode.Ldc_i4_m1 and <= ILOpCode.Ldc_i4_8:
                    stack.Push((int)op - (int)ILOpCode.Ldc_i4_0);
                    break;
                case ILOpCode.Ldc_i4_s: stack.Push((int)code.ReadSByte()); break;
                case ILOpCode.Ldc_i4: stack.Push(code.ReadInt32()); break;
                case ILOpCode.Ldc_i8: stack.Push(code.ReadInt64()); break;
                case ILOpCode.Ldstr:
                    UserStringHandle text = MetadataTokens.UserStringHandle(code.ReadInt32());
                    stack.Push(new Constant(method.Module.Metadata.GetUserString(text)));
                    break;
                case ILOpCode.Call or ILOpCode.Callvirt:
                    if (Call(method.Module, code.ReadInt32(), op, stack) is { } returned) stack.Push(returned);
                    break;
                case var _ when op.IsBranch():
                    int distance = op.GetBranchOperandSize() == 1 ? code.ReadSByte() : code.ReadInt32();
                    if (IlOperators.IsTaken(op.GetLongBranch(), stack)) code.BaseStream.Position += distance;
                    break;
                default: stack.Push(IlOperators.Apply(op, stack)); break;
            }
        }
        throw new NotSupportedException();
    }

    private static Remote AsRemote(object operand) => operand as Remote ?? throw new NotSupportedException();

    private static Remote FieldOf(object operand, Method reader, int token)
    {
        Remote owner = AsRemote(operand);
        var (type, name) = NameOf(reader.Module.Metadata, MetadataTokens.EntityHandle(token));
        Field? field = owner.Type.Fields.FirstOrDefault(each => each.RawName == name && each.Owner.FullName == type);
        return field is { IsStatic: false } ? owner.Field(field) : throw new NotSupportedException();
    }

    private object? Call(Module module, int token, ILOpCode op, Stack<object> stack)
    {
        EntityHandle handle = MetadataTokens.EntityHandle(token);
        var (type, name) = NameOf(module.Metadata, handle);
        Method? defined = handle.Kind == HandleKind.MethodDefinition ? module.Method(token) : null;
        MethodSignature<TypeName> signature = defined?.Definition.DecodeSignature(Signatures.Decoder, [])
            ?? module.Metadata.GetMemberReference((MemberReferenceHandle)handle)
                .DecodeMethodSignature(Signatures.Decoder, []);
        int count = signature.ParameterTypes.Length;
        var arguments = new object[signature.Header.IsInstance ? count + 1 : count];
        for (int index = arguments.Length - 1; index >= 0; index--) arguments[index] = stack.Pop();
        if (!signature.Header.IsInstance) return Follow(defined ?? throw new NotSupportedException(), arguments);

        Remote receiver = AsRemote(arguments[0]);
        if (receiver.IsString && name == "get_Length") return receiver.StringLength;
        List<Callable> namesakes = [.. receiver.Type.Methods(name).Where(each => each.Parameters.Length == count)];
        if (receiver.IsNull || namesakes.FindAll(each => each.Owner.FullName == type) is not [var declared])
        {
            throw new NotSupportedException();
        }
        bool isVirtual = op == ILOpCode.Callvirt && Has(declared, MethodAttributes.Virtual);
        List<Callable> overrides = isVirtual ? namesakes[..namesakes.IndexOf(declared)] : [];
        // With overloads or a method that hides another, the name alone does not tell which one is called.
        if (overrides.Exists(each =>
            count > 0 || !Has(each, MethodAttributes.Virtual) || Has(each, MethodAttributes.NewSlot)))
        {
            throw new NotSupportedException();
        }
        return Follow((overrides.FirstOrDefault() ?? declared).Method, arguments);
    }

    private static bool Has(Callable callable, MethodAttributes flag) =>
        callable.Method.Definition.Attributes.HasFlag(flag);

    private static (string Type, string Name) NameOf(MetadataReader metadata, EntityHandle member)
    {
        switch (member.Kind)
        {
            case HandleKind.FieldDefinition:
                FieldDefinition field = metadata.GetFieldDefinition((FieldDefinitionHandle)member);
                return (metadata.FullName(field.GetDeclaringType()), metadata.GetString(field.Name));
            case HandleKind.MethodDefinition:
                MethodDefinition method = metadata.GetMethodDefinition((MethodDefinitionHandle)member);
                return (metadata.FullName(method.GetDeclaringType()), metadata.GetString(method.Name));
            case HandleKind.MemberReference:
                MemberReference other = metadata.GetMemberReference((MemberReferenceHandle)member);
                return (Signatures.Decode(metadata, other.Parent, []).FullName, metadata.GetString(other.Name));
            default:
                throw new NotSupportedException();
        }
    }
}
