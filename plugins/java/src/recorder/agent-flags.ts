export const OLDEST = 17;

/** Joining strings through invokedynamic would slow every start. */
export const AGENT_FLAGS = [
  ...`-source ${OLDEST} -target ${OLDEST} -proc:none -XDstringConcat=inline`.split(' '),
  ...['misc', 'access', 'vm.annotation'].map((name) => `--add-exports=java.base/jdk.internal.${name}=ALL-UNNAMED`),
];
