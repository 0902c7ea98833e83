// Parts of Ruby's standard library, each with a few lines that use it.
import { execFileSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Sweep } from '../../../../test/sweep/sweep.ts';
import { newest } from '../toolchains.ts';

export const goal = 0.98;
export const env = async () => (await newest()).env;

/** An operand that the line tests or sets first. A name that is not found is the debugger's failure. */
const isProgramsOwn = (error: string): boolean =>
  /\b(TypeError|ArgumentError|ZeroDivisionError): |NoMethodError: undefined method '[^']+' for (nil|false|true)/.test(
    error,
  );

const using =
  (features: string[], ...program: string[]) =>
  async (folder: string): Promise<Sweep> => {
    const finder = fileURLToPath(new URL('sites.rb', import.meta.url));
    const options = { encoding: 'utf8', env: { ...process.env, ...(await env()) } } as const;
    const sites = JSON.parse(execFileSync('ruby', [finder, ...features], options));
    const scriptPath = join(folder, 'swept.rb');
    await writeFile(scriptPath, program.join('\n'));
    return { launch: { scriptPath, dapLaunchArgs: { justMyCode: false } }, sites, isProgramsOwn };
  };

export const programs = {
  ipaddr: using(
    ['ipaddr'],
    "require 'ipaddr'",
    "net = IPAddr.new('192.168.2.0/24')",
    "[net.include?(IPAddr.new('192.168.2.9')), net.to_range, net.succ, net.private?, net.reverse, net.inspect]",
    "[IPAddr.new('3ffe:505:2::1').mask(48).to_s, net.ipv4_mapped.native, net.hton, net.prefix]",
  ),
  optparse: using(
    ['optparse'],
    "require 'optparse'",
    'parser = OptionParser.new do |o|',
    "  o.on('-v', '--[no-]verbose', 'Say more')",
    "  o.on('-n', '--count N', Integer)",
    "  o.on('--kind [KIND]', %i[fast slow])",
    'end',
    'parser.parse(%w[-v --count=3 --kind fa rest], into: {})',
    'parser.help',
  ),
  'pp and time': using(
    ['pp', 'prettyprint', 'time'],
    "require 'pp'",
    "require 'time'",
    "PP.pp({ list: [*1..40], point: Struct.new(:x).new(1..2), text: 'a' }, +'', 30)",
    "[Time.parse('2020-02-03 04:05:06 +0100').httpdate, Time.rfc2822('Thu, 06 Oct 2011 02:26:12 GMT').rfc2822]",
  ),
};
