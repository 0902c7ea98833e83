package debugmcp;

import com.sun.tools.javac.code.Symbol;
import com.sun.tools.javac.code.Type;
import com.sun.tools.javac.comp.AttrContext;
import com.sun.tools.javac.comp.Env;
import com.sun.tools.javac.comp.Resolve;
import com.sun.tools.javac.tree.JCTree;
import com.sun.tools.javac.util.Context;

/** Lets the expression use any class's private members, as it may without the compiler. */
final class OpenResolve extends Resolve {
  private OpenResolve(Context context) {
    super(context);
  }

  static void install(Context context) {
    context.put(resolveKey, (Context.Factory<Resolve>) OpenResolve::new);
  }

  @Override
  public boolean isAccessible(Env<AttrContext> env, Type site, Symbol member, boolean checksInner) {
    if (super.isAccessible(env, site, member, checksInner)) return true;
    // The ordinary rule also leaves out what is overridden, which is never private.
    boolean isOverridden = member instanceof Symbol.MethodSymbol method && !method.isConstructor()
        && site.tsym instanceof Symbol.ClassSymbol && member.owner != site.tsym && site.tsym.members().findFirst(member.name) != null;
    return !isOverridden && isInExpression(env);
  }

  /** The JVM lets a class name any other of its package. */
  @Override
  public boolean isAccessible(Env<AttrContext> env, Symbol.TypeSymbol type, boolean checksInner) {
    return super.isAccessible(env, type, checksInner) || type.packge() == env.toplevel.packge;
  }

  private static boolean isInExpression(Env<AttrContext> env) {
    return env != null && (env.tree instanceof JCTree.JCLambda lambda && Snippet.isWrapper(lambda) || isInExpression(env.next));
  }
}
