import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Engine } from '#engine/command';
import { ScanFailure } from '#engine/failure';
import type { PrivateDisk } from '#engine/sandbox/private-disk';
import type { Code } from '#formats/hcl/code';
import { downloadedMentions } from '../inputs/downloaded.ts';
import type { Inputs } from '../inputs/inputs.ts';

/** The arguments with which well-known data sources write a file during a plan. */
const WRITES = /^(output|destination|dest|target)_(path|file|dir|directory)$/;
const OUTSIDE = /(?:^|[\s(?:,[=])"(~?\/[^"]*)"/;

interface Copy {
  code: Code;
  inputs: Inputs;
  engine: Engine;
  disk: PrivateDisk;
}

/** Refuses code that could do harm, or get a wrong answer, where a guard is missing on this machine. */
export function checkUnguarded(copy: Copy): void {
  if (!copy.engine.sandbox) checkWrites(copy);
  if (testsUnseenFiles(copy) && !copy.disk.showsTrips()) {
    throw new ScanFailure(
      'unsafe-path',
      "The code asks whether a file exists, and Driftline cannot tell whether it was one that the scan's copy " +
        'lacks, because the data folder keeps no access times and /dev/shm cannot stand in. Put DRIFTLINE_DATA_DIR on a disk without noatime.',
    );
  }
}

function testsUnseenFiles({ code, inputs, engine }: Copy): boolean {
  const modules = [...code.modules.values()];
  if (!modules.some(({ functions }) => functions.some((name) => name.includes('file')))) return false;
  if (inputs.testsComputedPath || inputs.files.dropped.size > 0) return true;
  const used = new Set(modules.map(({ folder }) => path.resolve(engine.cwd, folder)));
  return downloadedMentions(engine.cwd, used).some(({ testsComputedPath }) => testsComputedPath);
}

function checkWrites({ code, inputs }: Copy): void {
  const reading = [...code.modules.values()].flatMap(({ resources }) =>
    resources.filter(({ mode }) => mode !== 'managed'),
  );
  for (const { attributes } of reading) {
    for (const [name, { source, location }] of attributes) {
      if (!WRITES.test(name)) continue;
      // A path that starts with a variable may be any that the code or its variables name.
      const isComputed = !/^(abspath\(\s*)?"(?!\$\{(?!\s*(abspath\()?path\.))/.test(source);
      const outside =
        OUTSIDE.exec(source)?.[1] ?? (isComputed ? inputs.absolute.find(isPlausible) : undefined);
      if (outside === undefined) continue;
      throw new ScanFailure(
        'unsafe-path',
        `${name} (${location.file}:${location.line}) can write to ${outside}, outside the scan's copy, and no sandbox ` +
          'is in force. Start the path with ${path.module}, or see "The sandbox" in docs/security.md (scanning.sandbox).',
      );
    }
  }
}

/** Most strings that start with a slash are no paths of this machine. */
function isPlausible(written: string): boolean {
  const [, top = ''] = written.split('/');
  return top !== '' && existsSync(`/${top}`);
}
