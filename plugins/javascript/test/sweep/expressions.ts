// Finds the sub-expressions of each line with TypeScript's parser, which reads JavaScript too.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Site } from '../../../../test/sweep/sweep.ts';

/** Calls that change nothing. */
const PURE =
  /^(String|Number|Boolean|parseInt|is[A-Z]\w*|has|get|includes|indexOf|slice|split|join|trim|\w+sWith|to\w+Case|charCodeAt|min|max|abs|floor|keys)$/;

/** `packages` is a folder that has TypeScript installed. */
export function sitesIn(file: string, packages: string): Site[] {
  const ts = createRequire(join(packages, 'package.json'))('typescript');
  const kinds = ts.SyntaxKind;
  const tree = ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true);
  const lineOf = (offset: number): number => tree.getLineAndCharacterOfPosition(offset).line + 1;
  const isAssignment = (node): boolean =>
    ts.isBinaryExpression(node) && ts.isAssignmentOperator(node.operatorToken.kind);
  const hasEffect = (node): boolean =>
    isAssignment(node) ||
    [kinds.PlusPlusToken, kinds.MinusMinusToken].includes(node.operator) ||
    [kinds.DeleteExpression, kinds.YieldExpression, kinds.AwaitExpression, kinds.NewExpression].includes(node.kind) ||
    ts.isTaggedTemplateExpression(node) ||
    (ts.isCallExpression(node) && !PURE.test((node.expression.name ?? node.expression).text ?? '')) ||
    Boolean(ts.forEachChild(node, hasEffect));
  const isWhole = (node): boolean =>
    ts.isExpressionNode(node) &&
    !ts.isLiteralExpression(node) &&
    (node.parent.name !== node || ts.isShorthandPropertyAssignment(node.parent)) &&
    ![kinds.SuperKeyword, kinds.SpreadElement, kinds.OmittedExpression, kinds.PrivateIdentifier].includes(node.kind);

  const sites = new Map<number, Site>();
  const addStatement = (statement): void => {
    const line = lineOf(statement.getStart());
    if (sites.has(line)) return;
    const expressions: string[] = [];
    // What the line itself declares has no value before it has run.
    const declared = new Set<string>();
    const uses = (node): boolean =>
      (ts.isIdentifier(node) && declared.has(node.text)) || Boolean(ts.forEachChild(node, uses));
    const collect = (node): void => {
      if (ts.isFunctionLike(node) || ts.isClassLike(node) || ts.isTypeNode(node)) return;
      if (node !== statement && ts.isStatement(node) && !ts.isVariableDeclarationList(node)) return;
      const isOnLine = lineOf(node.getStart()) === line && lineOf(node.end) === line;
      if (isOnLine && isWhole(node) && !hasEffect(node) && !uses(node)) expressions.push(node.getText());
      ts.forEachChild(node, collect);
      if (ts.isVariableDeclaration(node) || ts.isBindingElement(node)) declared.add(node.name.text);
    };
    collect(statement);
    sites.set(line, { file, line, expressions });
  };
  const visit = (node): void => {
    if (ts.isStatement(node) && !ts.isBlock(node) && !ts.isDeclarationStatement(node)) addStatement(node);
    ts.forEachChild(node, visit);
  };
  visit(tree);
  return [...sites.values()];
}
