namespace Engine.Inspection;

/// <summary>A block's constants, which only the PDB has.</summary>
internal static class LocalConstants
{
    public static IEnumerable<Variable> Of(Module module, LocalScope scope, TypeCatalog types)
    {
        foreach (LocalConstantHandle handle in scope.GetLocalConstants())
        {
            LocalConstant constant = module.Pdb!.GetLocalConstant(handle);
            if (Read(module.Pdb.GetBlobReader(constant.Signature), module.Metadata, types) is { } value)
            {
                yield return new Variable(module.Pdb.GetString(constant.Name), value);
            }
        }
    }

    private static Constant? Read(BlobReader blob, MetadataReader metadata, TypeCatalog types)
    {
        const byte nullString = 0xff;
        var kind = (ElementType)blob.ReadByte();
        if (kind == ElementType.String && blob.RemainingBytes == 1 && blob.ReadByte() == nullString)
        {
            return Constant.Null;
        }
        if (kind <= ElementType.String)
        {
            object? data = blob.ReadConstant((ConstantTypeCode)kind);
            TargetType? enumType =
                blob.RemainingBytes == 0 ? null : types.Find(Signatures.Decode(metadata, blob.ReadTypeHandle(), []));
            return new Constant(data, enumType) { IsLiteral = true };
        }
        bool isDecimal = kind == ElementType.ValueType && metadata.FullName(blob.ReadTypeHandle()) == "System.Decimal";
        return isDecimal && blob.RemainingBytes > 0 ? new Constant(blob.ReadDecimal()) { IsLiteral = true } : null;
    }
}
