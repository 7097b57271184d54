import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { tempFolder } from '../folders.ts';

const MEGABYTES = 64;

/** A real file system that can be filled, mounted where only processes started through `enter` see it. */
export async function smallDisk() {
  const folder = tempFolder();
  const isRoot = process.getuid?.() === 0;
  const script = `mount -t tmpfs -o size=${MEGABYTES}m tmpfs "$0" && echo mounted && exec cat`;
  const keeper = execa('unshare', [
    '--mount',
    ...(isRoot ? [] : ['--map-root-user']),
    'sh',
    '-c',
    script,
    folder,
  ]);
  await Promise.race([once(keeper.stdout, 'data'), keeper]);
  onTestFinished(async () => {
    keeper.stdin.end();
    await keeper;
  });
  const fromOutside = `/proc/${keeper.pid}/root${folder}`;
  return {
    folder,
    fromOutside,
    enter: [
      'nsenter',
      `--target=${keeper.pid}`,
      '--mount',
      ...(isRoot ? [] : ['--user', '--preserve-credentials']),
    ],
    fill() {
      try {
        writeFileSync(`${fromOutside}/filler`, Buffer.alloc(MEGABYTES * 2 ** 20), { flag: 'a' });
      } catch (error: any) {
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    empty: () => rmSync(`${fromOutside}/filler`),
  };
}
