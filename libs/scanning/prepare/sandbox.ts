import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { isInside } from '#config/module-folder';
import { ScanFailure } from '#engine/failure';
import type { Environment } from '#engine/process';
import { keepsAccessTimes, PrivateDisk, statsOf } from '#engine/sandbox/private-disk';
import { Sandbox, type Access } from '#engine/sandbox/sandbox';
import { addMemoryFolder, removeFolder } from '#engine/scratch';
import { MEGABYTE } from '#system/files';
import { messageOf } from '#util/errors';
import { NOT_CODE, realPathOf } from '../inputs/file-set.ts';
import { configurationFiles, type AccessRules } from './access.ts';
import { PathDenied, type CopiedCode } from './denied.ts';
import type { Context } from './engine-choice.ts';
import { copyLoginFolders } from './login-folders.ts';
import { providerMirrors, SYSTEM, toolFolders } from './machine-access.ts';
import { withPrivateHome } from './private-home.ts';
import { bubblewrapFor } from './sandbox-mode.ts';
import { provideSshFiles } from './ssh-files.ts';

/** Programs look for these unasked, and manage without. */
const LOOKED_FOR = /^\/(\.dockerenv|run\/(nscd|systemd|dbus|\.containerenv)|var\/db)$|\/\.cache(\/[^/]+)?$/;
const CROWDED = 24;

export interface SandboxRequest {
  /** Its folder `tree` is the programs' whole disk, and the only place where they can write. */
  scratch: string;
  rules: AccessRules;
  environment: Environment;
  /** Those that will be started and may not be on PATH. */
  programs: string[];
  /** The scanned code, which is already in the tree. */
  code?: CopiedCode;
  /** Where Terragrunt prepared the code. Its inputs can name files there, so that disk is shown too. */
  unit?: UnitDisk;
  /** A probe asks only what a plan asked, so it skips the tripwires of crowded folders. */
  isProbe?: boolean;
}

export interface Confined {
  sandbox: Sandbox | null;
  env: Environment;
  tree: string;
  disk: PrivateDisk;
  /** The failure for programs that asked for these paths. */
  deny: (paths: string[]) => PathDenied;
}

export type UnitDisk = Pick<Confined, 'disk' | 'deny'>;

/**
 * Lends `work` what it needs to start confined programs. If one of them asks for a file that exists and was
 * kept from it, the work's result is dropped and `PathDenied` is thrown.
 */
export async function withSandbox<Value>(
  { config, dataDir }: Pick<Context, 'config' | 'dataDir'>,
  request: SandboxRequest,
  work: (confined: Confined) => Promise<Value>,
): Promise<Value> {
  const { scratch, rules, code, unit } = request;
  const bubblewrap = bubblewrapFor(config);
  const disk = new PrivateDisk(
    path.join(scratch, 'tree'),
    keepsAccessTimes(scratch) ? null : addMemoryFolder(scratch),
  );
  const { env, homeFiles } = withPrivateHome(request.environment, scratch);
  for (const folder of ['/tmp', '/var/tmp', '/var/run', env.TMPDIR, request.environment.HOME])
    if (folder && bubblewrap) addFolder(disk, folder);
  const namedFolders = code ? addCode(disk, code, rules) : [];

  const sockets = mkdtempSync(path.join(tmpdir().length > 40 ? '/tmp' : tmpdir(), 'driftline-'));
  try {
    const access = bubblewrap === null ? null : accessOf(request, disk, dataDir, homeFiles);
    const sandbox = bubblewrap && access ? Sandbox.over(disk, bubblewrap, access, sockets) : null;
    disk.setTripwires(code?.files.dropped ?? [], (folder, list) => {
      // A relative path leads through the copy, and an absolute one only in a sandbox.
      const isNear = code && (isInside(folder, code.boundary) || isInside(code.boundary, folder));
      if (code?.files.folders.has(folder) || !(isNear || sandbox?.showsReal(folder) === false)) return [];
      const names = list().filter(
        (name) => !NOT_CODE.test(name) && !LOOKED_FOR.test(path.join(folder, name)),
      );
      return request.isProbe && names.length > CROWDED ? [] : names;
    });
    for (const folder of namedFolders) disk.watchListing(folder);
    // Making the copy has followed links there.
    unit?.disk.resetTripwires();
    const deny = (paths: string[]): PathDenied => new PathDenied(paths, rules, code);
    const confirm = (): void => {
      const tripped = disk.tripped();
      const lacking = unit ? lackingIn(unit.disk, tripped) : [];
      if (unit && lacking.length > 0) throw unit.deny(lacking);
      if (tripped.length > 0) throw deny(tripped);
    };
    const value = await work({ sandbox, env, tree: disk.tree, disk, deny }).catch((error: unknown) => {
      if (!(error instanceof PathDenied)) confirm();
      throw refusal(error, rules, disk.tree) ?? error;
    });
    confirm();
    return value;
  } finally {
    await removeFolder(sockets);
  }
}

/** What a plan asked for that Terragrunt's disk lacks: there, or in the plan's own copy of it. */
function lackingIn(unit: PrivateDisk, tripped: string[]): string[] {
  const copied = tripped
    .filter((file) => isInside(unit.tree, file))
    .map((file) => file.slice(unit.tree.length));
  return [...unit.tripped(), ...copied.filter((file) => unit.isTripwire(file))];
}

function addFolder(disk: PrivateDisk, folder: string): void {
  const real = disk.reach(folder);
  if (real !== null && statsOf(real)?.isDirectory()) disk.addFolder(real);
}

/**
 * A small file that the code names is copied at once. Anything else is copied once a program has asked for it.
 * Returns the named folders that a program of the code's own might walk.
 */
function addCode(disk: PrivateDisk, code: CopiedCode, rules: AccessRules): string[] {
  const { files, named } = code;
  const folders: string[] = [];
  for (const file of [...files.folders, ...files.files.keys(), ...files.links.keys(), ...files.dropped]) {
    if (!files.folders.has(path.dirname(file))) disk.addFolder(path.dirname(file));
  }
  for (const written of named.filter((one) => !/^\/(proc|dev|sys|run)\//.test(one))) {
    const real = disk.reach(written);
    const stats = real === null ? undefined : statsOf(real);
    if (real === null || files.folders.has(real) || !rules.mayName(real)) continue;
    if (stats?.isFile() && stats.size <= MEGABYTE) disk.addFile(real);
    else if (stats?.isDirectory() && code.unbounded) folders.push(real);
  }
  for (const folder of folders) disk.addFolder(folder);
  return folders;
}

function accessOf(request: SandboxRequest, disk: PrivateDisk, dataDir: string, homeFiles: string[]): Access {
  const { scratch, rules, code, unit } = request;
  const reserved = ['scratch', 'cache'].map((name) => path.join(dataDir, name));
  for (const folder of reserved) mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Terragrunt can set a plan's variables, so what is mounted is never taken from those.
  const trusted = rules.environment;
  const found = [...toolFolders(trusted.PATH ?? '', request.programs), ...rules.homeFiles()];
  const { read, write } = rules.allowed;
  const logins = copyLoginFolders(disk, rules);
  const ssh = provideSshFiles(disk);
  const isCopied = (real: string): boolean => logins.copied.includes(real);
  const unless = (isLeftOut: (real: string) => boolean, paths: string[]): string[] =>
    paths.filter((one) => !isLeftOut(realPathOf(one) ?? one));
  return {
    read: [
      ...SYSTEM,
      ...(code?.repositories ?? []).flatMap((folder) => gitFolderOf(folder, rules) ?? []),
      ...unless((real) => rules.isHidden(real) || isCopied(real), found),
      ...logins.mounted,
      ...ssh.mounted,
      ...[
        ...request.programs,
        ...providerMirrors(trusted),
        ...homeFiles,
        ...unless(isCopied, rules.credentials).filter((one) => one !== trusted.HOME),
        ...read,
        scratch,
      ],
    ],
    write: [
      path.join(scratch, 'tree'),
      path.join(scratch, 'home'),
      ...(unit ? [unit.disk.tree] : []),
      ...write,
    ],
    hidden: [
      ...rules.hidden,
      ...configurationFiles(),
      ...logins.copied,
      ...ssh.copied,
      ...(code ? [code.boundary] : []),
    ],
    alsoInCopy: [...read, ...write].filter((one) => !code || !isInside(one, code.boundary)),
    reserved,
    wires: [disk.wires, unit?.disk.wires].flatMap((folder) => folder ?? []),
  };
}

/** Its history alone, which is all that a clone reads. */
function gitFolderOf(repository: string, rules: AccessRules): string | undefined {
  return [path.join(repository, '.git'), repository].find(
    (folder) => statsOf(path.join(folder, 'HEAD')) && rules.mayName(realPathOf(folder) ?? '/'),
  );
}

/** Names the path in an error that only the sandbox can have caused. */
function refusal(error: unknown, rules: AccessRules, tree: string): ScanFailure | null {
  if (!(error instanceof ScanFailure) || error instanceof PathDenied) return null;
  const message = messageOf(error).replaceAll(tree, '');
  const [, file = '', cause] =
    /(\/[^\s:"']+)["']?: (read-only file system|permission denied)/i.exec(message) ?? [];
  const kind = cause?.toLowerCase() === 'permission denied' ? 'read' : 'write';
  if (!cause || (kind === 'read' && !rules.isHidden(file))) return null;
  return new ScanFailure(
    'unsafe-path',
    `A scan may not ${kind} ${file}. To allow it, add that path to ${rules.setting(kind)}.\n${message}`,
  );
}
