namespace Engine.Expressions;

/// <summary>A lambda that the engine applies itself.</summary>
internal sealed class Lambda(Func<Value, Value> apply) : Value
{
    public Func<Value, Value> Apply => apply;

    public override string TypeText => "lambda";
}

/// <summary>The common LINQ methods, computed in the engine, which needs no thread that can run code.</summary>
internal sealed class Queries(Invoker invoker)
{
    private readonly Operators operators = new(invoker);

    /// <summary>Null if this is no query that we know.</summary>
    public Value? TryRun(Value source, string name, IReadOnlyList<Value> arguments)
    {
        invoker.RequireSure(
            () => (name, arguments.Count) is ("Count" or "Any" or "First" or "Last", 0) or ("ElementAt", 1)
            && Collections.ItemsOf(source.Read()) is not null);
        if (source is StaticMembers { Type.FullName: "System.String" } && name == nameof(string.Join))
        {
            return Join(arguments);
        }
        if (arguments.Count > 1 || !IsEnumerable(source.Read())) return null;
        IEnumerable<Value> items = ItemsOf(source.Read());
        Value? argument = arguments.SingleOrDefault()?.Read();
        Func<Value, Value> select = (argument as Lambda)?.Apply ?? (item => item);
        IEnumerable<Value> matches = argument is Lambda ? items.Where(item => Operators.IsTrue(select(item))) : items;
        IEnumerable<Value> selected =
            items.Select(item => select(item).Read()).Where(value => !Operators.IsNull(value));
        Comparer<Value> order = Comparer<Value>.Create(operators.Compare);

        return (name, argument) switch
        {
            ("Where", Lambda) or ("ToList" or "ToArray", null) => new Sequence(matches),
            ("Select", Lambda) => new Sequence(items.Select(select)),
            ("OrderBy", Lambda) or ("Order", null) => new Sequence(items.OrderBy(select, order)),
            ("OrderByDescending", Lambda) or ("OrderDescending", null) =>
                new Sequence(items.OrderByDescending(select, order)),
            ("Take", Constant { Data: int count }) => new Sequence(items.Take(count)),
            ("Skip", Constant { Data: int count }) => new Sequence(ItemsOf(source.Read(), Math.Max(0, count))),
            ("ElementAt", Constant { Data: int index and >= 0 }) =>
                Require(ItemsOf(source.Read(), index).FirstOrDefault()),
            ("Count", null) => new Constant(Collections.ItemsOf(source.Read())?.Count ?? items.Count()),
            ("Count", Lambda) => new Constant(matches.Count()),
            ("Any", Lambda or null) => new Constant(matches.Any()),
            ("All", Lambda) => new Constant(items.All(item => Operators.IsTrue(select(item)))),
            ("Contains", not (Lambda or null)) => new Constant(items.Any(item => operators.AreEqual(item, argument))),
            ("First", Lambda or null) => Require(matches.FirstOrDefault()),
            ("FirstOrDefault", Lambda or null) => matches.FirstOrDefault() ?? DefaultOf(items.FirstOrDefault()),
            ("Last", null) when Collections.ItemsOf(source.Read()) is { Count: > 0 } all =>
                all.From(all.Count - 1).First(),
            ("Last", Lambda or null) => Require(matches.LastOrDefault()),
            ("Sum", Lambda or null) => Sum(selected),
            ("Average", Lambda or null) => Average([.. selected]),
            ("Min", Lambda or null) => Require(selected.Min(order)),
            ("Max", Lambda or null) => Require(selected.Max(order)),
            _ => null,
        };
    }

    private static Value Require(Value? found) =>
        found ?? throw new DebuggerException("The sequence has no such element");

    /// <summary>Most of its overloads are generic or take params.</summary>
    private Constant? Join(IReadOnlyList<Value> arguments)
    {
        if (arguments.Count < 2) return null;
        bool isCollection = arguments is [_, { TypeText: not "string" } only] && IsEnumerable(only.Read());
        IEnumerable<Value> parts = isCollection ? ItemsOf(arguments[1].Read()) : arguments.Skip(1);
        return new Constant(string.Join(invoker.ToText(arguments[0]), parts.Select(invoker.ToText)));
    }

    private Value DefaultOf(Value? sample) => sample switch
    {
        Remote { IsReference: false, Type.IsNullable: false } remote => invoker.Blank(remote.Type),
        Constant { Data: not (null or string) } constant =>
            new Constant(Activator.CreateInstance(constant.Data.GetType()), constant.EnumType),
        _ => Constant.Null,
    };

    private Value Sum(IEnumerable<Value> numbers) =>
        numbers.Aggregate((Value)new Constant(0), (sum, next) => operators.Binary("+", sum, next));

    private Value Average(List<Value> numbers)
    {
        Require(numbers.FirstOrDefault());
        // Dividing by a double keeps the fraction of integers, and a decimal stays one.
        return operators.Binary("/", Sum(numbers), new Constant((double)numbers.Count));
    }

    private static bool IsEnumerable(Value read) => read is Remote remote
        ? Collections.ItemsOf(remote) is not null || remote.Type.IsA(new TypeName("System.Collections.IEnumerable"))
        : read is Sequence;

    private IEnumerable<Value> ItemsOf(Value read, int start = 0)
    {
        IEnumerable<Value> items = read is Sequence sequence
            ? sequence.Items.Skip(start)
            : Collections.ItemsOf(read)?.From(start) ?? Enumerate(read).Skip(start);
        foreach (Value item in items)
        {
            invoker.CheckDeadline();
            yield return item;
        }
    }

    /// <summary>Any other enumerable has to run, item by item.</summary>
    private IEnumerable<Value> Enumerate(Value source)
    {
        TargetType Interface(string name) => invoker.Debuggee.Types.Find(new TypeName($"System.Collections.{name}"))!;
        Value enumerator = invoker.Call(Interface("IEnumerable").Methods("GetEnumerator").First(), source, []);
        Callable moveNext = Interface("IEnumerator").Methods("MoveNext").First();
        Callable current = Interface("IEnumerator").Methods("get_Current").First();
        while (Operators.IsTrue(invoker.Call(moveNext, enumerator, [])))
        {
            yield return invoker.Call(current, enumerator, []);
        }
    }
}
