package debugmcp;

import com.sun.tools.javac.code.Flags;
import com.sun.tools.javac.code.Symbol;
import com.sun.tools.javac.tree.JCTree;
import com.sun.tools.javac.tree.JCTree.*;
import com.sun.tools.javac.tree.TreeInfo;
import com.sun.tools.javac.tree.TreeScanner;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/** What an expression takes from around it. */
final class Uses extends TreeScanner {
  final Set<String> variables = new LinkedHashSet<>(), assigned = new LinkedHashSet<>(), methods = new LinkedHashSet<>();
  /** The names of the members that another class of the package could not reach. */
  final Set<String> restricted = new LinkedHashSet<>();
  private final Set<Symbol> own = new HashSet<>();
  private final Symbol homePackage;
  /** How many of the expression's own lambdas and classes lie around the tree. */
  private int depth;

  Uses(JCTree expression, Symbol homePackage) {
    this.homePackage = homePackage;
    for (JCVariableDecl variable : Compilation.findAll(expression, JCVariableDecl.class)) own.add(variable.sym);
    scan(expression);
  }

  @Override
  public void scan(JCTree tree) {
    if (tree instanceof JCIdent name) use(name.sym, true);
    else if (tree instanceof JCFieldAccess access) use(access.sym, true);
    else if (tree instanceof JCNewClass creation) use(creation.constructor, true);
    else if (tree instanceof JCMemberReference reference) use(reference.sym, false);
    else if (tree instanceof JCAssign assignment) assign(assignment.lhs);
    else if (tree instanceof JCAssignOp assignment) assign(assignment.lhs);
    else if (tree instanceof JCUnary unary && unary.getTag().isIncOrDecUnaryOp()) assign(unary.arg);
    int nesting = tree instanceof JCLambda || tree instanceof JCClassDecl ? 1 : 0;
    depth += nesting;
    super.scan(tree);
    depth -= nesting;
  }

  private void use(Symbol symbol, boolean isDirect) {
    if (isFramesVariable(symbol)) variables.add(symbol.name.toString());
    boolean isMember = symbol instanceof Symbol.VarSymbol || symbol instanceof Symbol.MethodSymbol;
    if (!isMember || !(symbol.owner instanceof Symbol.ClassSymbol)) return;
    if (symbol instanceof Symbol.MethodSymbol) methods.add(symbol.owner.flatName() + "." + symbol.name);
    long flags = symbol.flags();
    if ((flags & Flags.PRIVATE) != 0 || ((flags & Flags.PUBLIC) == 0 && symbol.packge() != homePackage)) restricted.add(symbol.name.toString());
    // javac would reach it through a new method of an outer class, which the running class lacks.
    if (isDirect && (flags & Flags.PROTECTED) != 0) symbol.baseSymbol().flags_field = flags & ~Flags.PROTECTED | Flags.PUBLIC;
  }

  private void assign(JCTree target) {
    Symbol symbol = TreeInfo.symbol(TreeInfo.skipParens(target));
    if (!isFramesVariable(symbol)) return;
    if (depth > 0) throw new Refusal("error", "a lambda or a class cannot assign the variable " + symbol.name + ", of which it has only a copy");
    assigned.add(symbol.name.toString());
  }

  private boolean isFramesVariable(Symbol symbol) {
    return symbol instanceof Symbol.VarSymbol variable && !(symbol.owner instanceof Symbol.ClassSymbol)
        && variable.getConstValue() == null && !own.contains(symbol);
  }
}
