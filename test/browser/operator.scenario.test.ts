import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import {
  accessibilityFaults,
  expectNoFaults,
  expectText,
  goToSection,
  launchBrowser,
  openPage,
  panel,
  submitDialog,
} from '#test/browser';
import { launchDaemon, type Daemon } from '#test/daemon';
import { DEMO_TYPES, Estate, WEB_STACK, type DemoWorkspace } from '#test/demo';
import { writeFiles } from '#test/folders';
import { freePort } from '#test/lab';
import { startOidc } from '#test/oidc';

const MARKUP = '<img src=x onerror=alert(1)>';
const LOCK_RECORD = '.terraform.tfstate.lock.info';
const LOCK_ID = '7d0c1f0e-5b1a-4c57-9a53-2f6f3f1c9b11';
const STORAGE = `resource "demo_volume" "data" {\n  for_each = toset(["${MARKUP}"])\n  size     = 10\n}\n`;

const estate = new Estate();
let oidc: Awaited<ReturnType<typeof startOidc>>;
let daemon: Daemon;
let browser: Browser;
let page: Page;
let faults: string[];
let api: DemoWorkspace, web: DemoWorkspace, storage: DemoWorkspace;

async function signOn(to: Page, group: string, link: string) {
  await to.goto(daemon.url + link);
  await to.getByRole('link', { name: 'Continue with single sign-on' }).click();
  await to.locator('input[name=login]').fill(group);
  await to.locator('input[name=password]').fill('any');
  await to.getByRole('button', { name: 'Sign-in' }).click();
  await to.getByRole('button', { name: 'Continue' }).click();
}

async function logIn(to: Page, group: string, link: string) {
  await signOn(to, group, link);
  await to.getByRole('navigation', { name: 'Sections' }).waitFor();
}

const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
const follow = (name: string | RegExp) => page.locator('main').getByRole('link', { name }).first().click();

beforeAll(async () => {
  const PORT = String(await freePort());
  oidc = await startOidc(`http://127.0.0.1:${PORT}`);
  const options = { constraint: '~> 1.0' };
  api = await estate.add('api', WEB_STACK, options);
  web = await estate.add('web', WEB_STACK, options);
  storage = await estate.add('storage', STORAGE, options);
  writeFiles(estate.folder, {
    'driftline.yaml': JSON.stringify({
      resourceTypes: DEMO_TYPES,
      defaults: { schedule: '0 0 29 2 *' },
      server: { oidc: oidc.settings },
      // A scheduled canary would join the one that a test asks for, or not, as its timer falls.
      providers: { canary: { enabled: false } },
    }),
    '.github/workflows/deploy.yml': 'jobs:\n  deploy:\n    steps:\n      - run: terraform init -upgrade\n',
  });
  await execa('git', ['init', '--quiet'], { cwd: estate.folder });
  const record = {
    ID: LOCK_ID,
    Operation: 'OperationTypeApply',
    Who: 'runner@ci',
    Created: new Date(Date.now() - 5 * 3_600_000),
  };
  storage.write({ [LOCK_RECORD]: JSON.stringify(record) });

  [daemon, browser] = await Promise.all([
    launchDaemon([estate.folder], { ...estate.env, PORT }),
    launchBrowser(),
  ]);
  for (const name of ['api', 'web', 'storage']) await daemon.workspace(name);
  ({ page, faults } = await openPage(browser));
  await logIn(page, 'on-call', '/workspaces?status=clean');
});

afterEach(() => expectNoFaults(faults));

afterAll(async () => {
  await Promise.all([browser.close(), daemon.stop()]);
  oidc.stop();
});

test('single sign-on returns to the link that was opened', async () => {
  expect(page.url()).toBe(`${daemon.url}/workspaces?status=clean`);
  await expectText(page.locator('.row-link'), 'api storage web');
});

test('someone in no listed group is told so in a page', async () => {
  const { page: stranger, faults: own } = await openPage(browser);
  await signOn(stranger, 'sales', '/');
  await expectText(stranger.locator('main'), 'sales@example.com is in none of the groups');
  expectNoFaults(own);
  await stranger.close();
});

test('a viewer sees a stale lock, and no way to release it', async () => {
  const { page: viewer } = await openPage(browser);
  await logIn(viewer, 'readers', '/');
  await viewer.getByRole('link', { name: 'Stale lock on storage' }).click();
  await expectText(viewer.locator('main'), /Held by runner@ci for 5h/);
  expect(await viewer.locator('main').getByRole('button').count()).toBe(0);

  // As another tab would.
  await viewer.evaluate(() =>
    fetch('/auth/logout', { method: 'POST', headers: { 'x-driftline-csrf': '1' } }),
  );
  await expectText(viewer.locator('main'), 'Log in to Driftline', 'you logged out');
  await viewer.getByRole('link', { name: 'Continue with single sign-on' }).click();
  await viewer.getByRole('button', { name: 'readers' }).click();
  await viewer.getByRole('menuitem', { name: 'Log out' }).click();
  await expectText(viewer.locator('h1'), 'Log in to Driftline');
  await viewer.close();
});

test('an operator releases the lock only by quoting its id, and is audited', async () => {
  const file = path.join(storage.folder, LOCK_RECORD);
  await goToSection(page, 'Locks');
  await page.getByRole('row', { name: 'Stale' }).getByRole('link').click();
  await press('Release the lock');
  await submitDialog(page, 'Release', {
    'Lock id': 'another-id',
    'Why it is safe': 'The runner was killed.',
  });
  await page.getByRole('dialog').getByRole('alert').waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  expect(existsSync(file)).toBe(true);

  // The lock changes hands while the dialog is open.
  const record = readFileSync(file, 'utf8');
  storage.write({ [LOCK_RECORD]: record.replace(LOCK_ID, 'next-id').replace('runner@ci', 'runner@next') });
  await submitDialog(page, 'Release', { 'Lock id': LOCK_ID });
  await expectText(page.locator('main'), 'The workspace is locked again');
  await expectText(page.getByRole('dialog').getByRole('alert'), 'Nothing was released', 'runner@next');
  await press('Cancel');
  await follow('Held by runner@next');
  await press('Release the lock');
  await submitDialog(page, 'Release', { 'Lock id': 'next-id', 'Why it is safe': 'The runner was killed.' });
  await expectText(page.locator('main'), 'Released by on-call');
  expect(existsSync(file)).toBe(false);
  await goToSection(page, 'Audit');
  await expectText(page.getByRole('row', { name: 'lock.' }), 'on-call', 'The runner was killed.');
});

test('markup in a resource name and a tag shows as text, and a rule can ignore it', async () => {
  const tags = { [`<b>key</b>`]: '<script>alert(2)</script>' };
  await estate.cloud.edit(({ objects }) =>
    Object.assign(
      Object.values(objects).find(({ size }) => size === 10)!,
      { tags },
    ),
  );
  await daemon.scan('storage');
  await goToSection(page, 'Overview');
  await follow(`demo_volume.data["${MARKUP}"]`);
  await expectText(page.locator('h1'), MARKUP);
  await expectText(panel(page, 'What changed'), '<b>key</b>', '<script>alert(2)</script>');
  expect(await page.locator('main :is(img, b, script)').count()).toBe(0);

  await press('Ignore');
  await expectText(page.getByRole('dialog'), 'It would hide 1 open finding in 1 workspace.');
  await submitDialog(page, 'Create the rule', { Reason: MARKUP });
  await follow('Ignored by a rule');
  await expectText(page.locator('main'), 'ignores 1 finding', MARKUP);
  expect(await page.locator('main img').count()).toBe(0);
});

test('the resize during an outage: told apart from the rest, triaged, accepted and resolved', async () => {
  await web.change('demo_instance.web', { instance_type: 'xlarge' });
  await web.remove('demo_security_group.web');
  web.write({ 'main.tf': WEB_STACK.replace('size = 100', 'size = 200') });
  await goToSection(page, 'Workspaces');
  await follow(/^web$/);
  await press('Scan now');
  const row = (address: string) => page.getByRole('row', { name: address });
  await expectText(row('demo_instance.web'), 'Changed outside', 'Updates');
  await expectText(row('demo_security_group.web'), 'Deleted outside', 'Creates');
  await expectText(row('demo_volume.data'), 'Unapplied code');

  await page.getByRole('checkbox', { name: 'Select all shown' }).check();
  await press('Assign');
  await submitDialog(page, 'Assign', { Assignee: 'web-team' });
  await expectText(
    row('web-team').getByRole('link'),
    'demo_instance.web',
    'demo_security_group.web',
    'demo_volume.data',
  );

  await follow('demo_instance.web');
  await expectText(panel(page, 'What the next apply changes'), 'instance_type − "xlarge" + "small"');
  await expectText(panel(page, 'What to do'), /Revert/, /To keep it/, /main\.tf:\d+/);
  await press('Acknowledge');
  await expectText(panel(page, 'Details'), 'Acknowledged by on-call');
  await page.getByRole('textbox', { name: 'Comment' }).fill('Resized during the outage.');
  await press('Comment');
  await expectText(panel(page, 'Comments').getByRole('listitem'), 'Resized during the outage.');

  await press('Accept');
  await submitDialog(page, 'Accept', { Note: 'Fine until Monday.' });
  await expectText(page.locator('main'), 'Accepted by on-call', 'The next apply still reverts it');
  await press('Stop accepting');
  await page.getByRole('button', { name: 'Accept', exact: true }).waitFor();

  await press('Prepare a fix');
  const patch = panel(page, 'Fix it in the code').locator('pre');
  await patch.waitFor({ timeout: 300_000 });
  const [accept = ''] = /(?<=^\+ +)instance_type.*/m.exec(await patch.innerText()) ?? [];
  web.write({ 'main.tf': WEB_STACK.replace('instance_type = "small"', accept) });
  await web.apply();
  await daemon.scan('web');
  await expectText(page.locator('main'), /Resolved .* What follows is how it last looked/);
});

test('the same commit, many replacements: canary, proof, hold, pin and verified recovery', async () => {
  estate.mirror.publish('demo', '1.1.0');
  await goToSection(page, 'Providers');
  await press('Try a version');
  await submitDialog(page, 'Run the canary', { Provider: 'demo', Version: '1.1.0', Workspaces: 'api' });
  await expectText(page.locator('h1'), 'demo 1.1.0 would replace 2 resources in 1 workspace');
  expect(await accessibilityFaults(page)).toEqual([]);

  await goToSection(page, 'Overview');
  for (const [name, workspace] of Object.entries({ api, storage })) {
    workspace.lock('1.1.0');
    await daemon.scan(name);
  }
  await follow(/demo 1\.0\.0 to 1\.1\.0/);
  await expectText(
    page.locator('main'),
    'Proven',
    '1 directly, and 1 as a result',
    'Do not apply with -refresh-only',
  );
  await expectText(panel(page, 'What the version does differently'), 'demo_instance.subnet_id', 'Replaces');
  await expectText(
    panel(page, 'Workspaces'),
    'api Affected',
    '1.0.0 old version 0 0 0 0',
    'storage Unaffected',
    'It has no demo_instance.',
  );
  await expectText(panel(page, 'How it got in'), '.github/workflows/deploy.yml:4');

  await follow('See its findings');
  await press('1 follower');
  await expectText(page.locator('.row-link'), /^demo_instance\.web demo_attachment\.data$/);
  await page.goBack();

  await press('Place a hold');
  await page.getByRole('button', { name: 'Place the hold' }).dblclick();
  await expectText(panel(page, 'Holds'), 'demo 1.1.0', 'Owned by on-call');
  expect((await daemon.get('providers/holds')).items).toHaveLength(1);
  await press('Record a pin');
  await submitDialog(page, 'Record the pin', { Link: 'https://example.com/issues/1', Workspaces: 'api' });
  await expectText(panel(page, 'Pins'), 'demo 1.0.0 in api');

  const download = page.waitForEvent('download');
  await panel(page, 'The fix').getByRole('button', { name: 'Download' }).click();
  const patch = readFileSync(await (await download).path());
  await follow('Report for the maintainers');
  await expectText(panel(page, 'The fix'), 'subnet_id');

  await execa('git', ['apply'], { cwd: estate.folder, input: patch });
  await daemon.scan('api');
  await expectText(page.locator('main header').first(), 'Resolved', 'Recovery verified');
  await expectText(panel(page, 'Workspaces'), 'Ids unchanged: yes', 'State serial unmoved: yes');
  expect(await accessibilityFaults(page)).toEqual([]);

  await panel(page, 'Holds').getByRole('button', { name: 'Release' }).click();
  await submitDialog(page, 'Release', { 'Why applies are safe again': 'Pinned.' });
  await panel(page, 'Holds').waitFor({ state: 'detached' });
});
