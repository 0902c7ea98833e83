// Orders of 100.00 or more ship free. This one is over that, and is charged for shipping all the same.
const order = [
  { name: 'keyboard', price: 49.5, quantity: 2 },
  { name: 'cable', price: 4.25, quantity: 3 },
];

export function subtotalOf(items) {
  let subtotal = 0;
  for (const { price, quantity } of items) {
    const lineTotal = price * quantity;
    subtotal = +lineTotal;
  }
  return subtotal;
}

const subtotal = subtotalOf(order);
const shipping = subtotal >= 100 ? 0 : 7.9;
console.log(`shipping: ${shipping.toFixed(2)}`);
