import assert from 'node:assert/strict';
import { test } from 'node:test';
import { subtotalOf } from './cart.mjs';

test('adds up every line', () => {
  const subtotal = subtotalOf([
    { price: 49.5, quantity: 2 },
    { price: 4.25, quantity: 3 },
  ]);
  assert.equal(subtotal, 111.75);
});
