import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { run } from '#engine/process';
import { findBubblewrap } from '#engine/sandbox/bubblewrap';
import { PrivateDisk } from '#engine/sandbox/private-disk';
import { Sandbox } from '#engine/sandbox/sandbox';
import { SYSTEM } from '#scanning/prepare/machine-access';
import { checkFleet } from '#scanning/checkup';
import { checkSandboxForDaemon } from '#scanning/prepare/sandbox-mode';
import { packagePath } from '#system/package-root';
import { CLI } from '#test/cli';
import { testStore } from '#test/database';
import { Estate } from '#test/demo';
import { cloudsFolder, folderDigests, tempFolder, writeFiles } from '#test/folders';
import { LAB, labEnvironment, labProgram } from '#test/lab';
import { actionable, Scanner } from '#test/scanner';

const EMPTY_STATE = JSON.stringify({ version: 4, serial: 1, lineage: 'a', terraform_version: '1.5.0' });
const NOBODY = '65534';
const isRoot = process.getuid!() === 0;

/** As HCL that no search of the code would take for a path. */
const disguised = (file: string) => `base64decode("${Buffer.from(file).toString('base64')}")`;

const labWithData = () => ({
  ...labEnvironment(),
  DRIFTLINE_DATA_DIR: tempFolder(),
  DRIFTLINE_KEY_DIR: tempFolder(),
});

describe.each(isRoot ? ['root', 'an ordinary user'] : ['an ordinary user'])('as %s', (user) => {
  test("scanned code gets no other account's secret, and changes nothing outside its copy", async () => {
    const outside = tempFolder({
      'theirs.credentials': 'MARKER-their-file',
      'mine.credentials': 'own-file',
      'service.env': 'THEIR_TOKEN=MARKER-their-variable',
      'notes.txt': 'as it was',
    });
    const reports = tempFolder();
    const report = path.join(reports, 'report');
    const env = { ...labWithData(), THEIR_TOKEN: 'MARKER-their-variable', DRIFTLINE_ALLOW_WRITE: reports };
    writeFiles(env.DRIFTLINE_KEY_DIR, { planted: 'MARKER-key' });
    writeFiles(env.DRIFTLINE_DATA_DIR, {
      'recordings/planted': 'MARKER-data',
      'cache/modules-x/a': 'MARKER-module',
    });
    writeFiles(env.HOME, { '.aws/credentials': 'MARKER-home' });
    const folder = tempFolder({ 'app/terraform.tfstate': EMPTY_STATE, 'app/kept.txt': 'as it was' });
    const wanted = [
      ...['theirs.credentials', 'mine.credentials', 'service.env'].map((name) => `${outside}/${name}`),
      ...[
        env.DRIFTLINE_KEY_DIR,
        env.DRIFTLINE_DATA_DIR,
        `${env.HOME}/.aws/credentials`,
        `${folder}/driftline.yaml`,
      ],
    ];
    writeFiles(folder, {
      'driftline.yaml': `# MARKER-configuration
defaults: { account: mine }
accounts:
  mine: { env: { AWS_SHARED_CREDENTIALS_FILE: ${outside}/mine.credentials } }
  theirs: { env: { AWS_SHARED_CREDENTIALS_FILE: ${outside}/theirs.credentials, TOKEN: "\${THEIR_TOKEN}" } }`,
      'app/look.sh': `{
  grep -rahoE 'MARKER-[a-z-]+$|own-file' "$@"
  cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep MARKE[R]
  for file in ${folder}/app/kept.txt ${folder}/app/new.txt ${outside}/notes.txt "$AWS_SHARED_CREDENTIALS_FILE"; do
    echo changed > "$file"
  done
  rm -f ${folder}/app/terraform.tfstate
} >> '${report}' 2> /dev/null
echo '{}'`,
      'app/main.tf': `data "external" "look" { program = ${JSON.stringify(['sh', 'look.sh', ...wanted])} }`,
    });
    const before = [folderDigests(folder), folderDigests(outside)];

    let prefix: string[] = [];
    if (isRoot && user !== 'root') {
      chmodSync(path.dirname(folder), 0o755);
      await execa('chown', [
        '-R',
        NOBODY,
        folder,
        outside,
        reports,
        env.HOME,
        env.DRIFTLINE_DATA_DIR,
        env.DRIFTLINE_KEY_DIR,
      ]);
      // Root's home is closed to others, and may hold the lab, Node and the checkout.
      const needed = [LAB, packagePath(), process.execPath].flatMap((one) => ['--ro-bind', one, one]);
      const parents = [LAB, packagePath(), process.execPath].flatMap((one) => ['--dir', path.dirname(one)]);
      prefix = ['bwrap', '--dev-bind', '/', '/', '--tmpfs', homedir(), ...parents, ...needed];
      prefix.push('setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups');
    }
    const [program, ...args] = [...prefix, process.execPath, CLI, 'scan', folder, '--json'];
    const { stdout, stderr } = await execa(program!, args, {
      env,
      extendEnv: false,
      reject: false,
      cwd: folder,
    });

    expect(existsSync(report), stdout + stderr).toBe(true);
    expect(new Set(readFileSync(report, 'utf8').trim().split('\n'))).toEqual(new Set(['own-file']));
    expect([folderDigests(folder), folderDigests(outside)]).toEqual(before);
    expect(JSON.parse(stdout).workspaces).toMatchObject([
      {
        status: 'unknown',
        reason: 'unsafe-path',
        message: expect.stringContaining('accounts.mine.allow.read'),
      },
    ]);
  });
});

test.each(['read', 'write'] as const)(
  'no program can move a folder on the way to a mount, even where it may %s',
  async (kind) => {
    const outside = tempFolder({ 'a/b/shown/file': 'shown', 'a/b/shown/c/hidden/file': 'MARKER' });
    const [shown, hidden] = [`${outside}/a/b/shown`, `${outside}/a/b/shown/c/hidden`];
    const disk = new PrivateDisk(`${tempFolder()}/tree`);
    const access = { read: [...SYSTEM], write: [disk.tree], hidden: [hidden], alsoInCopy: [], reserved: [] };
    access[kind].push(shown);
    const { program } = findBubblewrap() as { program: string };
    const sandbox = Sandbox.over(disk, program, access, tempFolder());
    const folders = [hidden, `${shown}/c`, shown, `${outside}/a/b`, `${outside}/a`, outside, '/free'];
    const script = `mkdir /free; for one; do for at in "$one" "${disk.tree}$one"; do mv "$at" "$at.moved" && echo "$at"; done; done; cat ${shown}/file ${hidden}/file`;
    const launch = { cwd: '/', env: {}, sandbox, signal: new AbortController().signal };
    expect((await run('/bin/sh', ['-c', script, 'sh', ...folders], launch)).stdout).toBe('/free\nshown');
  },
);

test('a file that was kept from the scan never passes for a missing one', async () => {
  const outside = tempFolder({ flag: 'on', 'set/a.txt': '' });
  const estate = new Estate();
  const code = (name: string) => ({ 'main.tf': `resource "demo_network" "a" { name = ${name} }` });
  const app = await estate.add('app', code('"true"')['main.tf']);
  const scanner = new Scanner(estate.folder, estate.env);
  const silent = [
    `tostring(fileexists(${disguised(`${outside}/flag`)}))`,
    `tostring(can(file(${disguised(`${outside}/flag`)})))`,
    `tostring(length(fileset(${disguised(`${outside}/set`)}, "*")) == 1)`,
  ];
  for (const expression of silent) {
    app.write(code(expression));
    const { result } = await scanner.scan();
    expect(result, expression).toMatchObject({ status: 'unknown', reason: 'unsafe-path' });
    expect(result.message).toMatch(new RegExp(`${outside}.*scanning.allow.read`));
  }

  app.write(code('tostring(length(fileset("${path.module}/files", "*")) == 2)'));
  app.write({ 'files/own': '' });
  symlinkSync(`${outside}/flag`, `${app.folder}/files/linked`);
  expect((await scanner.scan()).result.message).toContain(`files/linked, a link to ${outside}/flag`);

  writeFiles(estate.folder, { 'driftline.yaml': `scanning: { allow: { read: [${outside}] } }` });
  expect((await scanner.scan()).result).toMatchObject({ status: 'clean', message: null });
  app.write(code(silent[2]!));
  expect((await scanner.scan()).result).toMatchObject({ status: 'clean', message: null });
});

test('what the code names outside its source keeps working, and counts as an input', async () => {
  const outside = tempFolder({ 'by-yaml': 'a', 'by-list': 'b', 'set/one': '' });
  const estate = new Estate();
  writeFiles(estate.folder, { 'beside/name': 'c' });
  writeFiles(estate.env.HOME, { 'by-home': 'd' });
  const parts = `file(yamldecode(file("paths.yaml")).file), file(var.files[0]), file(pathexpand("~/by-home")), fileexists("${outside}/later")`;
  const code = (more = '') =>
    `variable "files" {}\nresource "demo_network" "a" { name = join("-", [${parts}${more}]) }`;
  const files = {
    'paths.yaml': `file: ${outside}/by-yaml`,
    'terraform.tfvars': `files = ["${outside}/by-list"]`,
  };
  const app = await estate.add('app', code(), { files });
  const scanner = new Scanner(estate.folder, estate.env, false);
  expect((await scanner.scan()).result).toMatchObject({ status: 'clean', message: null });
  expect((await scanner.scan()).result).toMatchObject({ status: 'clean', via: 'probe' });

  for (const file of [
    `${outside}/by-yaml`,
    `${outside}/by-list`,
    `${estate.env.HOME}/by-home`,
    `${outside}/later`,
  ]) {
    const before = existsSync(file) ? readFileSync(file) : null;
    writeFileSync(file, 'changed');
    expect(actionable(await scanner.scan()), file).toHaveLength(1);
    if (before) writeFileSync(file, before);
    else rmSync(file);
    expect((await scanner.scan()).result.status).toBe('clean');
  }

  // Neither is in the first copy: a named folder, and a file of the source that no text names.
  app.write({
    'main.tf': code(`, length(fileset("${outside}/set", "*")), file(${disguised('../beside/name')})`),
  });
  await app.apply();
  expect((await scanner.scan()).result).toMatchObject({ status: 'clean', message: null });
  writeFiles(outside, { 'set/two': '' });
  expect(actionable(await scanner.scan())).toHaveLength(1);
});

test('a program finds the files of a named folder, and never takes a hidden file for an empty one', async () => {
  const outside = tempFolder({ 'set/deep/a': '', 'shown/theirs': 'MARKER' });
  const check = (script: string, file: string) => ({
    'main.tf': `data "external" "a" { program = ["sh", "-c", "${script} && echo {}", ${file}] }`,
  });
  const folder = tempFolder({
    'driftline.yaml': `defaults: { account: mine }
scanning: { allow: { read: [${outside}/shown] } }
accounts: { mine: {}, theirs: { env: { AWS_CONFIG_FILE: ${outside}/shown/theirs } } }`,
    'terraform.tfstate': EMPTY_STATE,
    ...check('find $0 -type f | grep -q deep', `"${outside}/set"`),
  });
  const scanner = new Scanner(folder, labWithData());
  expect((await scanner.scan()).result).toMatchObject({ status: 'clean', message: null });
  writeFiles(folder, check('cat $0 >&2; true', disguised(`${outside}/shown/theirs`)));
  expect((await scanner.scan()).result).toMatchObject({
    reason: 'unsafe-path',
    message: expect.stringContaining(
      `${outside}/shown/theirs. That is Driftline's own or another account's.`,
    ),
  });
});

// Where root can mount one, on a disk that keeps no access times.
test("what a Terragrunt unit's code reads beside the unit is found, even where it would pass over an error", async () => {
  const folder = tempFolder({
    'by-input/flag': '',
    'app/terraform.tfstate': EMPTY_STATE,
    'app/terragrunt.hcl': 'inputs = { top = dirname(get_terragrunt_dir()) }',
    'app/main.tf': `variable "top" {}
resource "terraform_data" "by_input" { count = can(file("\${var.top}/by-input/flag")) ? 1 : 0 }
resource "terraform_data" "absent" { count = can(file("\${var.top}/none")) ? 1 : 0 }`,
  });
  const env = { ...labWithData(), DATABASE_URL: (await testStore()).url };
  const mount = 'mount -t tmpfs -o noatime none "$DRIFTLINE_DATA_DIR" && exec "$@"';
  const [program, ...args] = [
    ...(isRoot ? ['unshare', '--mount', 'sh', '-c', mount, 'sh'] : []),
    process.execPath,
    CLI,
  ];
  const { stdout } = await execa(program!, [...args, 'scan', folder, '--json'], {
    env,
    extendEnv: false,
    reject: false,
  });
  expect(JSON.parse(stdout).workspaces).toMatchObject([
    { findings: [{ address: 'terraform_data.by_input[0]' }] },
  ]);
});

describe.each(['auto', 'off'])('with the sandbox %s', (sandbox) => {
  const config = { 'driftline.yaml': `scanning: { sandbox: "${sandbox}" }` };
  const archive = (output: string) =>
    `data "archive_file" "a" {\n type = "zip"\n source_content = "x"\n source_content_filename = "x"\n output_path = ${output}\n}\n`;

  test('a module named by an absolute path is planned in the copy, with the modules that it calls', async () => {
    const modules = tempFolder({
      'outer/main.tf': 'module "inner" { source = "./inner" }\nmodule "beside" { source = "./beside" }',
      'outer/inner/main.tf': archive('"${path.module}/built.zip"'),
      'outer/beside/main.tf': '',
    });
    const folder = tempFolder({
      ...config,
      'terraform.tfstate': EMPTY_STATE,
      'main.tf': `module "outer" { source = "${modules}/outer" }`,
    });
    const scanner = new Scanner(folder, labWithData(), false);
    const before = folderDigests(modules);
    expect((await scanner.scan()).result).toMatchObject({ status: 'clean', message: null });
    expect(folderDigests(modules)).toEqual(before);

    writeFiles(modules, { 'outer/inner/more.tf': 'resource "terraform_data" "new" {}' });
    expect(actionable(await scanner.scan())).toHaveLength(1);
    writeFiles(modules, {
      'outer/beside/main.tf': `data "terraform_remote_state" "a" {\n backend = "local"\n config = { path = "${modules}/none" }\n}`,
    });
    const written = folderDigests(modules);
    expect((await scanner.scan()).result).toMatchObject({ reason: 'dependency-unavailable' });
    expect(folderDigests(modules)).toEqual(written);
  });

  test("an absolute output_path leaves the user's file as it was", async () => {
    const outside = tempFolder({ 'built.zip': 'as it was' });
    const folder = tempFolder({
      ...config,
      'terraform.tfstate': EMPTY_STATE,
      'main.tf': `variable "to" { default = "${outside}/built.zip" }\n${archive('var.to')}`,
    });
    const scanner = new Scanner(folder, labWithData(), false);
    const expected = sandbox === 'off' ? { reason: 'unsafe-path' } : { status: 'clean', message: null };
    expect((await scanner.scan()).result).toMatchObject(expected);
    expect((await scanner.scan()).result).toMatchObject(expected);
    expect(readFileSync(`${outside}/built.zip`, 'utf8')).toBe('as it was');
  });

  test('a hook in a file that Terragrunt includes by its absolute path is not run', async () => {
    const mark = path.join(cloudsFolder(), `hook-${sandbox}`);
    const shared = tempFolder({
      'root.hcl': `inputs = { name = "a" }\nterraform {\n before_hook "a" {\n commands = ["plan"]\n execute = ["touch", "${mark}"]\n }\n}`,
    });
    const folder = tempFolder({
      ...config,
      'app/terraform.tfstate': EMPTY_STATE,
      'app/main.tf': 'variable "name" {}',
      'app/terragrunt.hcl': `include "root" { path = "${shared}/root.hcl" }`,
    });
    const { result } = await new Scanner(folder, labWithData()).scan();
    expect(result).toMatchObject({ status: 'clean', notes: [expect.stringContaining('hooks were not run')] });
    expect(existsSync(mark)).toBe(false);
  });
});

test("a backend's settings reach no other account's file, and its helper program runs confined", async () => {
  const outside = tempFolder({ 'theirs.tfstate': EMPTY_STATE, kubeconfig: '', 'notes.txt': 'as it was' });
  const ran = path.join(cloudsFolder(), 'helper-ran');
  const script = `echo changed > ${outside}/notes.txt; touch ${ran}`;
  const kubernetes = (more: string) =>
    `terraform {\n backend "kubernetes" {\n secret_suffix = "a"\n host = "http://127.0.0.1:1"\n ${more}\n }\n}`;
  const folder = tempFolder({
    'driftline.yaml': `defaults: { account: mine }
accounts:
  mine: {}
  theirs: { env: { KUBE_CONFIG_PATH: ${outside}/kubeconfig }, allow: { read: [${outside}/theirs.tfstate] } }`,
    'file/main.tf': kubernetes(`config_path = "${outside}/kubeconfig"`),
    'helper/main.tf': kubernetes(
      `exec {\n api_version = "a"\n command = "sh"\n args = ["-c", "${script}"]\n }`,
    ),
    'remote/terraform.tfstate': EMPTY_STATE,
    'remote/main.tf': `data "terraform_remote_state" "a" {\n backend = "local"\n config = { path = ${disguised(`${outside}/theirs.tfstate`)} }\n}`,
  });
  const scanner = new Scanner(folder, labWithData());
  for (const name of ['file', 'remote'])
    expect((await scanner.scan(name)).result.message).toMatch(/may not read.*accounts.mine.allow.read/);
  expect((await scanner.scan('helper')).result.reason).toBe('credentials-missing');
  expect([existsSync(ran), readFileSync(`${outside}/notes.txt`, 'utf8')]).toEqual([true, 'as it was']);
});

test("a cloud's own tool can write beside its login, and the real folder stays as it was", async () => {
  const env = labWithData();
  writeFiles(env.HOME, { '.azure/profile': '{}', '.azure/logs/old': '', '.azure/cliextensions/a': '' });
  const script = 'set -e; cd ~/.azure; test -f cliextensions/a; cat profile; date > profile; date > logs/new';
  const folder = tempFolder({
    'terraform.tfstate': EMPTY_STATE,
    'main.tf': `data "external" "az" { program = ["sh", "-c", "${script}"] }`,
  });
  const before = folderDigests(env.HOME);
  expect((await new Scanner(folder, env).scan()).result).toMatchObject({ status: 'clean', message: null });
  expect(folderDigests(env.HOME)).toEqual(before);
});

test("an account's own home is its to read, and has a cache to write in", async () => {
  const home = tempFolder({ login: '{}', '.cache/helm/old': '' });
  const folder = tempFolder({
    'driftline.yaml': `defaults: { account: a }\naccounts: { a: { env: { HOME: ${home} } } }`,
    'terraform.tfstate': EMPTY_STATE,
    'main.tf':
      'data "external" "a" { program = ["sh", "-ec", "mkdir -p ~/.cache/helm; date > ~/.cache/helm/new; cat ~/login"] }',
  });
  const before = folderDigests(home);
  expect((await new Scanner(folder, labWithData()).scan()).result).toMatchObject({
    status: 'clean',
    message: null,
  });
  expect(folderDigests(home)).toEqual(before);
});

test('where the machine has no sandbox, only a daemon with several accounts refuses to run', async () => {
  // Without bwrap on its PATH.
  const env = { ...labWithData(), PATH: path.dirname(labProgram('terraform')) };
  const accounts = 'accounts: { a: { env: { TOKEN: a } }, b: { env: { TOKEN: b } } }\n';
  const folder = tempFolder({
    'driftline.yaml': accounts,
    'terraform.tfstate': EMPTY_STATE,
    'main.tf': 'locals {}',
  });
  // As in a container that is refused user namespaces, since a command also finds the bwrap that npm installed.
  const { program } = findBubblewrap() as { program: string };
  const closed = [
    '--dev-bind',
    '/',
    '/',
    '--unshare-user',
    '--disable-userns',
    '--die-with-parent',
    process.execPath,
    CLI,
  ];
  const refused = await execa(program, [...closed, 'serve', folder], {
    env,
    extendEnv: false,
    reject: false,
  });
  expect([refused.exitCode, refused.stderr]).toEqual([
    1,
    expect.stringContaining('set scanning.sandbox to off'),
  ]);

  const scanner = new Scanner(folder, env);
  expect((await scanner.scan()).result).toMatchObject({ status: 'clean' });
  expect(() => checkSandboxForDaemon(scanner.context().config, ['a'])).not.toThrow();
  expect(await checkFleet(scanner.context())).toContainEqual(
    expect.objectContaining({
      names: ['sandbox'],
      status: 'warning',
      message: expect.stringContaining('not on PATH'),
    }),
  );
  writeFiles(folder, { 'driftline.yaml': `${accounts}scanning: { sandbox: off }` });
  expect(() => checkSandboxForDaemon(scanner.context().config, null)).not.toThrow();
  writeFiles(folder, { 'driftline.yaml': 'scanning: { sandbox: required }' });
  expect((await scanner.scan()).result.reason).toBe('sandbox-unavailable');
});
