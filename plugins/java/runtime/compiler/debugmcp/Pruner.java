package debugmcp;

import com.sun.tools.javac.code.Symbol;
import com.sun.tools.javac.tree.JCTree;
import com.sun.tools.javac.tree.JCTree.JCBlock;
import com.sun.tools.javac.tree.JCTree.JCCase;
import com.sun.tools.javac.tree.JCTree.JCClassDecl;
import com.sun.tools.javac.tree.JCTree.JCMethodDecl;
import com.sun.tools.javac.tree.JCTree.JCModifiers;
import com.sun.tools.javac.tree.JCTree.JCVariableDecl;
import com.sun.tools.javac.tree.TreeInfo;
import com.sun.tools.javac.util.List;

/** Takes out of a file what the expression does not need. That saves time, and the rest of the file need not compile. */
final class Pruner {
  private final Compilation compilation;
  private final int position;

  /** All around `position` stays. */
  Pruner(Compilation compilation, int position) {
    this.compilation = compilation;
    this.position = position;
  }

  /** A method with a class in it stays, so that anonymous and local classes get the numbers that they have in the program. */
  void dropOtherBodies() {
    for (JCModifiers modifiers : Compilation.findAll(compilation.unit, JCModifiers.class)) modifiers.annotations = List.nil();
    for (JCTree tree : compilation.unit.defs) dropBodiesIn(tree);
  }

  private void dropBodiesIn(JCTree tree) {
    if (tree instanceof JCClassDecl type) type.defs.forEach(this::dropBodiesIn);
    else if (tree instanceof JCMethodDecl method && method.body != null && !TreeInfo.isConstructor(method)
        && !compilation.holds(method, position) && Compilation.findAll(method, JCClassDecl.class).isEmpty()) {
      method.body.stats = List.nil();
    }
  }

  /** Such as code that uses what an annotation processor adds, or a library that is absent when the program runs. */
  void dropErrors() {
    if (compilation.problems.isEmpty()) return;
    for (JCTree tree : Compilation.findAll(compilation.unit, JCTree.class)) {
      if (tree instanceof JCClassDecl type) type.defs = withoutErrors(type.defs);
      else if (tree instanceof JCBlock block) block.stats = withoutErrors(block.stats);
      else if (tree instanceof JCCase branch) branch.stats = withoutErrors(branch.stats);
    }
  }

  private <T extends JCTree> List<T> withoutErrors(List<T> trees) {
    return trees.stream().filter(this::mayStay).collect(List.collector());
  }

  private boolean mayStay(JCTree tree) {
    if (compilation.holds(tree, position) || !hasErrors(tree)) return true;
    Symbol symbol = TreeInfo.isDeclaration(tree) ? TreeInfo.symbolFor(tree) : null;
    // A class file lists the members that its class has, with or without a tree.
    if (symbol != null && symbol.owner instanceof Symbol.ClassSymbol && symbol.type.isErroneous()) symbol.owner.members().remove(symbol);
    if (!(tree instanceof JCVariableDecl variable) || variable.sym == null || variable.sym.isEnum()) return false;
    variable.init = null;
    return !variable.sym.type.isErroneous();
  }

  private boolean hasErrors(JCTree tree) {
    return compilation.problems.stream().anyMatch(problem -> compilation.holds(tree, problem.position())) || hasErrorType(tree);
  }

  /** javac reports a missing class once, and says nothing about what follows from it. */
  static boolean hasErrorType(JCTree root) {
    return Compilation.findAll(root, JCTree.class).stream().anyMatch(tree -> tree.type != null && tree.type.isErroneous());
  }
}
