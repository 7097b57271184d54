import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import type { Environment } from './process.ts';

/** One command that the stand-in was given. */
export interface Call {
  cwd: string;
  args: string[];
  env: Environment;
}

export interface StandIn {
  program: string;
  /** What `answer` threw, in order. */
  faults: unknown[];
  close(): void;
}

/** Writes a program into `folder` that runs nothing, and prints what `answer` makes of its command line. */
export async function startStandIn(
  folder: string,
  answer: (call: Call) => Promise<string>,
): Promise<StandIn> {
  const key = randomUUID();
  const faults: unknown[] = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const reply = async (): Promise<string> => {
      const request = await text(socket.iterator({ destroyOnReturn: false }));
      if (!request.startsWith(key)) return '';
      return `+${await answer(JSON.parse(request.slice(key.length)) as Call)}`;
    };
    socket.on('error', () => undefined);
    reply().then(
      (output) => socket.end(output),
      (error: unknown) => socket.end(() => faults.push(error)),
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  // Not a shell script, because a shell drops variables such as TF_VAR_a-b.
  const node = /\s/.test(process.execPath) ? '/usr/bin/env node' : process.execPath;
  const script = path.join(folder, 'stand-in.cjs');
  const source = `#!${node}
const socket = require('node:net').connect(${(server.address() as AddressInfo).port}, '127.0.0.1');
socket.end('${key}' + JSON.stringify({ cwd: process.cwd(), args: process.argv.slice(2), env: process.env }));
let reply = '';
socket.setEncoding('utf8').on('data', (part) => (reply += part));
socket.on('end', () => (reply ? process.stdout.write(reply.slice(1)) : (process.exitCode = 1)));
`;
  writeFileSync(script, source, { mode: 0o700 });
  const program = path.join(folder, 'engine');
  symlinkSync(script, program);
  return { program, faults, close: () => void server.close() };
}
