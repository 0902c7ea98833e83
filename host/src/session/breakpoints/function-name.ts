/** Whether a frame's name, such as `shop.Cart.total(int)`, ends in a name that the agent gave, such as `Cart.total`. */
export function isNamed(frameName: string, given: string): boolean {
  const own = partsOf(frameName).toReversed();
  return partsOf(given)
    .toReversed()
    .every((part, index) => part === own[index]);
}

export function lastName(qualified: string): string | undefined {
  return partsOf(qualified).at(-1);
}

function partsOf(name: string): string[] {
  return name.replace(/(?<=\w)\(.*/s, '').match(/[^.:#/()*]+/g) ?? [name];
}
