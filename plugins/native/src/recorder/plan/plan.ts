// What the recorder is to do in a process: where its traps go, and what it reads at each.
import { basename } from 'node:path';
import { messageOf } from 'debugmcp-plugin-api';
import { Image } from '../binary/image.ts';
import { Declarations } from './declarations.ts';
import { Heap } from './heap.ts';
import { ImagePlanner, type Findings } from './image-plan.ts';
import { addDetours, addProbes } from './probes.ts';
import { ShapeTable } from './shapes.ts';
import { Sites } from './sites.ts';
import type { UserCode } from './user-code.ts';

export interface Plan {
  /** Absent if none of the user's code can be recorded. */
  bytes?: Buffer;
  /** The images that it has a record for, in order. */
  paths: string[];
  notices: string[];
}

const C_LIBRARY = /^lib(c|pthread)[.-]/;
/** The libraries that have functions to probe. */
const RUNTIME = /^lib(c|dl|gcc_s|unwind|stdc\+\+|c\+\+abi|std|[altm]san|ubsan|clang_rt|gtest|gmock|Catch2)\w?[.-]/;
const OPTIMIZED =
  'is optimised, so inlined calls and many values are missing. Build it with -O0, or without --release.';

/** `paths` are the files that the process has loaded, its executable first. */
export function makePlan(paths: string[], userCode: UserCode): Plan {
  const heap = new Heap();
  const shared = { heap, shapes: new ShapeTable(heap), declarations: new Declarations(heap) };
  const images = paths.map((path) => ({ path, name: basename(path), image: new Image(path), sites: new Sites() }));
  const executable = images[0]?.image as Image;
  const notices: string[] = [];
  const withUserCode = images.filter(({ name, image, sites }) => {
    if (!image.elf.has('.debug_info') || (image !== executable && RUNTIME.test(name))) return false;
    const planner = new ImagePlanner(image, executable, userCode, { ...shared, sites });
    try {
      planner.plan();
    } catch (error) {
      notices.push(`A part of ${name} was not recorded: its debug information could not be read (${messageOf(error)})`);
    }
    notices.push(...noticesOf(name, planner.findings));
    return planner.findings.functions > 0;
  });
  if (withUserCode.length === 0) return { paths: [], notices };
  for (const each of images) {
    const { name, image, sites } = each;
    if (image === executable || RUNTIME.test(name) || withUserCode.includes(each)) addProbes(image, sites);
    if (C_LIBRARY.test(name) && !addDetours(image, sites))
      return {
        paths: [],
        notices: [`${images[0]?.name} was not recorded: the recorder does not fit this build of ${name}`],
      };
  }
  const used = images.filter(({ sites }) => !sites.isEmpty);
  const records = used.map(({ image, sites }) => sites.write(heap, image.elf.extent));
  heap.set(1, [heap.add([heap.text(shared.declarations.finish()), heap.list(records)])]);
  return { bytes: heap.bytes, paths: used.map(({ path }) => path), notices };
}

function noticesOf(name: string, { functions, optimized, unreadable, changed }: Findings): string[] {
  const some = (files: Set<string>): string => [...files].slice(0, 3).join(', ') + (files.size > 3 ? ' and more' : '');
  return [
    optimized > functions / 4 ? `${name} ${OPTIMIZED}` : [],
    unreadable.size > 0
      ? `Some functions of ${some(unreadable)} were not recorded: their machine code could not be followed`
      : [],
    changed.size > 0 ? `${some(changed)} changed after ${name} was built, so lines may be wrong. Build it again.` : [],
  ].flat();
}
