import { DebugError } from 'debugmcp-plugin-api';

export const OLDEST_DELVE = 22;

/** Delve 1.N is made for Go 1.N and the two releases before it. Both numbers are minor versions. */
export function requireFit(go: number, delve: number): void {
  if (delve < go || delve > go + 2) throw misfit(`Delve 1.${delve} is too ${delve < go ? 'old' : 'new'}`, go);
}

/** Delve's own refusal, which is about the Go that built the program: a go.mod may choose another than the PATH's. */
export function refusalIn(output: string): DebugError | undefined {
  const [, isOld, go] = /(Delve is too old for )?Go version (?:go)?1\.(\d+)\S* (?:\(max|is too old)/.exec(output) ?? [];
  if (go) return misfit(`This Delve is too ${isOld ? 'old' : 'new'}`, Number(go));
  const [, builder] = /Delve must be built with Go version 1\.(\d+)/.exec(output) ?? [];
  return builder ? misfit('This Delve was built by a Go that is too old', Number(builder)) : undefined;
}

function misfit(fault: string, go: number): DebugError {
  const command = `go install github.com/go-delve/delve/cmd/dlv@v1.${Math.max(go, OLDEST_DELVE)}`;
  const advice = `Install one that fits with \`${command}\`, and put it first on the PATH or in DLV_PATH.`;
  return new DebugError('missing_toolchain', `${fault} for Go 1.${go}`, advice);
}
