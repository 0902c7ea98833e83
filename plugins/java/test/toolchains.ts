import { condaToolchain, debianToolchain, type Toolchain } from '../../../test/setup/toolchains.ts';

const DEBIANS_HOME = `/usr/lib/jvm/java-17-openjdk-${process.arch === 'x64' ? 'amd64' : process.arch}`;

export type Jdk = ReturnType<typeof jdkAt>;

function jdkAt(home: string, { skip }: Toolchain) {
  return { skip, env: { JAVA_HOME: home }, bin: (name: string) => `${home}/bin/${name}` };
}

export async function jdk17() {
  return jdkAt(DEBIANS_HOME, await debianToolchain(['openjdk-17-jdk-headless'], `${DEBIANS_HOME}/bin/javac`));
}

export async function jdk25() {
  const toolchain = await condaToolchain('java', ['openjdk=25']);
  return jdkAt(`${toolchain.prefix}/lib/jvm`, toolchain);
}

export const junit = () => debianToolchain(['junit4', 'junit5'], '/usr/share/java/junit-platform-launcher.jar');

export const maven = () =>
  debianToolchain(
    ['maven', 'libmaven-compiler-plugin-java', 'libmaven-resources-plugin-java', 'libmaven-dependency-plugin-java'],
    '/usr/share/maven-repo/org/apache/maven/plugins/maven-dependency-plugin',
  );

export const gradle = () => condaToolchain('gradle', ['gradle']);

export async function bothJdks(): Promise<[string, Jdk][]> {
  return Object.entries({ 'JDK 17': await jdk17(), 'JDK 25': await jdk25() });
}

export const surefire = () =>
  debianToolchain(['libsurefire-java'], '/usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin');

export const jacoco = () => debianToolchain(['libjacoco-java'], '/usr/share/java/org.jacoco.agent.rt.jar');

export const jetty = () => debianToolchain(['libjetty9-java'], '/usr/share/java/jetty9-servlet.jar');
