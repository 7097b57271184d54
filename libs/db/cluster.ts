import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { chown, lstat, mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { memoize } from 'es-toolkit';
import { execa } from 'execa';
import pRetry from 'p-retry';
import { UserError } from '#util/errors';
import { findPostgres } from './postgres-tools.ts';

interface Owner {
  uid: number;
  gid: number;
}

/** Postgres refuses to run as root. */
const otherOwner = memoize(async (): Promise<Owner | null> => {
  if (process.getuid?.() !== 0) return null;
  const id = execa({ env: { LC_ALL: 'C' } });
  const { stdout } = await id`id postgres`.catch(() => id`id nobody`);
  const [, uid, gid] = /^uid=(\d+).*? gid=(\d+)/.exec(stdout) ?? [];
  return { uid: Number(uid), gid: Number(gid) };
});

/** The files and the process of a private Postgres. Callers hold the data folder's lock. */
export class Cluster {
  private readonly folder: string;
  private readonly socketPointer: string;
  readonly logFile: string;

  constructor(dataDir: string) {
    this.folder = path.join(dataDir, 'postgres');
    this.socketPointer = path.join(dataDir, 'postgres.socket-folder');
    this.logFile = path.join(dataDir, 'postgres.log');
  }

  /** In /tmp, because a socket's path must be short. Only its owner can enter, which is the only login. */
  async socketFolder(): Promise<string> {
    const owner = await otherOwner();
    if (existsSync(this.socketPointer)) {
      const known = await readFile(this.socketPointer, 'utf8');
      const found = await lstat(known).catch(() => null);
      if (found?.isDirectory() && found.uid === (owner?.uid ?? process.getuid?.())) return known;
    }
    const created = await mkdtemp('/tmp/driftline-pg-');
    if (owner) await chown(created, owner.uid, owner.gid);
    await writeFile(this.socketPointer, created);
    return created;
  }

  /** Starts the server apart from this process, so that others can go on using it. */
  async start(socketFolder: string): Promise<ChildProcess> {
    if (!existsSync(this.folder)) await this.create();
    const tools = await findPostgres(Number(await readFile(path.join(this.folder, 'PG_VERSION'), 'utf8')));
    const settings = ['listen_addresses=', 'max_connections=200', 'jit=off', 'log_min_error_statement=panic'];
    const options = ['-k', socketFolder, '-p', '5432', ...settings.flatMap((setting) => ['-c', setting])];
    const server = await this.run(path.join(tools.folder, 'postgres'), this.folder, options);
    server.unref();
    return server;
  }

  async stop(socketFolder: string): Promise<void> {
    const pidFile = path.join(this.folder, 'postmaster.pid');
    process.kill(Number.parseInt(await readFile(pidFile, 'utf8')), 'SIGINT');
    await pRetry(
      () => {
        if (existsSync(pidFile)) throw new UserError(`Postgres did not stop. See ${this.logFile}.`);
      },
      { retries: 3000, minTimeout: 20, factor: 1 },
    );
    await rm(socketFolder, { recursive: true, force: true });
  }

  /** Made under another name, so that an interrupted `initdb` leaves no broken cluster. */
  private async create(): Promise<void> {
    const unfinished = `${this.folder}.new`;
    await rm(unfinished, { recursive: true, force: true });
    await mkdir(unfinished, { mode: 0o700 });
    const owner = await otherOwner();
    if (owner) await chown(unfinished, owner.uid, owner.gid);
    const options = ['--username=driftline', '--auth=trust', '--encoding=UTF8', '--locale=C'];
    const initdb = await this.run(path.join((await findPostgres()).folder, 'initdb'), unfinished, options);
    await once(initdb, 'exit');
    if (initdb.exitCode !== 0) throw new UserError(`Postgres could not be set up. See ${this.logFile}.`);
    await rename(unfinished, this.folder);
  }

  private async run(program: string, folder: string, options: string[]): Promise<ChildProcess> {
    const owner = await otherOwner();
    const log = openSync(this.logFile, 'a', 0o600);
    const openFolder = openSync(folder, 'r');
    // Another user cannot walk through root's private folders, but can use one that is already open.
    const reachable = owner && process.platform === 'linux' ? '/proc/self/fd/3' : folder;
    const child = spawn(program, ['-D', reachable, ...options], {
      ...owner,
      cwd: '/',
      detached: true,
      env: { PATH: process.env.PATH, LC_ALL: 'C' },
      stdio: ['ignore', log, log, openFolder],
    });
    closeSync(log);
    closeSync(openFolder);
    await once(child, 'spawn');
    return child;
  }
}
