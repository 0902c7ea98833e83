import { DebugError } from 'debugmcp-plugin-api';

export const OLDEST_DELVE = 22;

/** The oldest Go for those Delves that take more than the two releases before their own, by Delve's goversion package. */
const OLDEST_GO: Record<number, number> = { 22: 19, 24: 21, 25: 22 };

/** Delve 1.N is made for Go 1.N and those shortly before it. `go` is a minor version, and `delve` a whole one. */
export function requireFit(go: number, delve: string): void {
  // This release came out before its limits were raised.
  const newest = delve === '1.25.0' ? 24 : Number(delve.split('.')[1]);
  if (go > newest) throw misfit(`Delve ${delve} is too old`, go);
  if (go < (OLDEST_GO[newest] ?? newest - 2)) throw misfit(`Delve ${delve} is too new`, go);
}

/** Delve's own refusal, which is about the Go that built the program: a go.mod may choose another than the PATH's. */
export function refusalIn(output: string): DebugError | undefined {
  const [, isOld, go] = /(Delve is too old for )?Go version (?:go)?1\.(\d+)\S* (?:\(max|is too old)/.exec(output) ?? [];
  if (go) return misfit(`This Delve is too ${isOld ? 'old' : 'new'}`, Number(go));
  const [, builder] = /Delve must be built with Go version 1\.(\d+)/.exec(output) ?? [];
  return builder ? misfit('This Delve was built by a Go that is too old', Number(builder)) : undefined;
}

export function installAdvice(go: number): string {
  const command = `go install github.com/go-delve/delve/cmd/dlv@v1.${Math.max(go, OLDEST_DELVE)}`;
  return `Install one that fits with \`${command}\`, and put it first on the PATH or in DLV_PATH.`;
}

function misfit(fault: string, go: number): DebugError {
  return new DebugError('missing_toolchain', `${fault} for Go 1.${go}`, installAdvice(go));
}
