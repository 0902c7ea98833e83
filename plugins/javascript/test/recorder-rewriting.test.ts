import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { project } from './recorder-support.ts';

const fill = (templates: string[], parts: Record<string, fc.Arbitrary<string>>) =>
  fc.constantFrom(...templates).chain((template) => {
    const pieces = template.split(/([ES])/).map((piece) => parts[piece] ?? fc.constant(piece));
    return fc.tuple(...pieces).map((all) => all.join(''));
  });

/** In a template, E is an expression and S a statement. `note` logs the order in which things are evaluated. */
function expression(depth: number): fc.Arbitrary<string> {
  const leaf = fc.constantFrom('a', 'b++', 'o.n', 'o.got', 'o?.no?.n', 'note(a)', '0', 'late', '`${a}`');
  if (depth === 0) return leaf;
  const templates = ['(E,E)', '(a=E)', '(o.n+=E)', 'note(E)', '(E?E:E)', '(E&&E)', '(await E)', '(yield E)', '[E][0]'];
  return fc.oneof(leaf, fill([...templates, '(x=>a=x)(E)', '({k:E}).k'], { E: expression(depth - 1) }));
}

function statement(depth: number): fc.Arbitrary<string> {
  const E = expression(2);
  const simple = ['note(E);', 'a=E\n;', 'var v=E;', 'return E;', 'return\n;', 'throw E;', '{let a=1;note(a)}', ';'];
  if (depth === 0) return fill(simple, { E });
  const compound = [
    'if(E)S',
    'if(E){S}else S',
    '{S S}',
    'for(let i=0;i<2;i++)S',
    'for(const i of[E,1])S',
    'for await(b of[E])S',
    'for(var k in o){if(E)continue\nS}',
    'while(fuel-->0&&E)S',
    'do S while(fuel-->0)',
    'switch(E){case 0:S case 1:S break;default:S}',
    'try{S}catch{S}',
    'try{S}catch(e){note(e)}finally{S}',
  ];
  return fc.oneof(fill(simple, { E }), { arbitrary: fill(compound, { E, S: statement(depth - 1) }), weight: 4 });
}

test('random functions do the same things in the same order, recorded and plain', async () => {
  const bodies = fc.sample(fc.array(statement(3), { minLength: 1, maxLength: 3 }), { seed: 19, numRuns: 200 });
  const app = project({
    'main.cjs': [
      // V8 gives a variable that is read too early either its own column or its statement's. The README says so.
      'const top = (error) => error.stack.split("\\n", 2).join().replace(/(?<=before init.*):\\d+\\)$/, "");',
      'const note = (value) => (console.log(value instanceof Error ? top(value) : value), value);',
      'const all = [',
      ...bodies.map((body) => `async function*(a,b,o,fuel){${body[0]}let late=1;${body.slice(1).join('')}},`),
      '];',
      'const drain = async (items) => { for await (const item of items) note(item); };',
      'for (const each of all) drain(each(1, 0, { n: 1, get got() { return note("got"); } }, 3)).catch(note);',
    ],
  });
  const { result, of, named } = await app.record(['main.cjs']);
  assert.deepEqual(result, { ...app.plain(['main.cjs']), status: 0, stderr: '' });
  assert.deepEqual([of('notice'), named('<anonymous>').filter(({ fn }) => fn.kind === 'generator').length], [[], 200]);
});
