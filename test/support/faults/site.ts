import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { CLI } from '../cli.ts';
import { startDaemon } from '../daemon.ts';
import { Estate } from '../demo.ts';
import { tempFolder, writeFiles } from '../folders.ts';
import { commitAll } from '../git.ts';
import { freePort } from '../lab.ts';
import { startSlack } from '../slack.ts';
import { smallDisk } from './small-disk.ts';

/** Each SIGUSR2 sets the process's wall clock three hours ahead, or back again. */
const JUMPING_CLOCK = `
  const Real = Date;
  let offset = 0;
  process.on('SIGUSR2', () => (offset = offset ? 0 : 3 * 3600_000));
  globalThis.Date = new Proxy(Real, {
    construct: (_, args, target) => Reflect.construct(Real, args.length ? args : [Real.now() + offset], target),
    get: (_, key) => (key === 'now' ? () => Real.now() + offset : Real[key]),
  });`;

async function stateServer(file: string) {
  const port = await freePort();
  const server = createServer((_, response) => response.end(readFileSync(file)));
  const start = () => once(server.listen(port, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  await start();
  onTestFinished(stop);
  return { address: `http://127.0.0.1:${port}/state`, start, stop };
}

export type Site = Awaited<ReturnType<typeof startSite>>;

/**
 * An API process with the private Postgres, a worker on a small disk, Slack, and two workspaces: one in a
 * folder, and one in git with its state behind HTTP. Each has `size` instances.
 */
export async function startSite(size: number) {
  const estate = new Estate();
  const code = `resource "demo_instance" "web" {\n  count = ${size}\n  instance_type = "small"\n}\n`;
  const workspaces = {
    'folder/app': await estate.add('folder/app', code),
    'git/app': await estate.add('git/app', code),
  };
  const backend = await stateServer(path.join(workspaces['git/app'].folder, 'terraform.tfstate'));
  workspaces['git/app'].write({
    'backend.tf': `terraform {\n  backend "http" {\n    address = "${backend.address}"\n  }\n}\n`,
    '.gitignore': '*.tfstate\n',
  });
  const repository = path.join(estate.folder, 'git');
  await commitAll(repository);

  const slack = await startSlack();
  const configFolder = tempFolder();
  const configure = (defaults = {}) => {
    const sources = [{ path: path.join(estate.folder, 'folder') }, { git: `file://${repository}` }];
    const config = {
      defaults: { schedule: '0 0 29 2 *', ...defaults },
      sources,
      notifications: [{ slack: slack.webhook() }],
    };
    writeFiles(configFolder, { 'driftline.yaml': JSON.stringify(config) });
  };
  configure();

  const PORT = String(await freePort());
  const startApi = () => startDaemon([configFolder, '--role', 'api'], { ...estate.env, PORT });
  const api = await startApi();
  const postmaster = () => {
    const lines = readFileSync(
      path.join(estate.env.DRIFTLINE_DATA_DIR, 'postgres', 'postmaster.pid'),
      'utf8',
    ).split('\n');
    return { pid: Number(lines[0]), url: `postgresql://driftline@localhost/postgres?host=${lines[4]}` };
  };
  const disk = await smallDisk();
  const startWorker = () =>
    startDaemon(
      [configFolder, '--role', 'worker'],
      { ...estate.env, DATABASE_URL: postmaster().url, DRIFTLINE_DATA_DIR: disk.folder },
      [
        ...disk.enter,
        process.execPath,
        `--import=data:text/javascript,${encodeURIComponent(JUMPING_CLOCK)}`,
        CLI,
      ],
    );
  const worker = await startWorker();
  const { cloud } = estate;
  return {
    cloud,
    workspaces,
    backend,
    repository,
    slack,
    disk,
    configure,
    postmaster,
    startApi,
    startWorker,
    api,
    worker,
  };
}
