import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { Attribution } from '#contracts/attribution';
import { openStore } from '#db/open';
import {
  accessibilityFaults,
  expectNoFaults,
  expectText,
  goToSection,
  launchBrowser,
  openPage,
  panel,
  settled,
  submitDialog,
} from '#test/browser';
import { ADMIN_TOKEN, launchDaemon, type Daemon } from '#test/daemon';
import { eventually, labEnvironment } from '#test/lab';
import { editCloud, readCloud } from '../../apps/demo/cloud.ts';
import { DemoLayout } from '../../apps/demo/layout.ts';
import { idInState } from '../../apps/demo/state.ts';

const RESIZED = 'module.web.demo_instance.server[0]';

let daemon: Daemon;
let browser: Browser;
let page: Page;
let faults: string[];

const firstId = (path: string): Promise<string> =>
  eventually(async () => (await daemon.get(path)).items[0].id, 300);

beforeAll(async () => {
  [daemon, browser] = await Promise.all([launchDaemon(['--demo'], labEnvironment()), launchBrowser()]);
  await firstId('shifts?status=open');
  await daemon.workspace('production/web');
  ({ page, faults } = await openPage(browser, {
    timezoneId: 'Asia/Kolkata',
    permissions: ['clipboard-read', 'clipboard-write'],
  }));
  await page.goto(`${daemon.url}/#token=${ADMIN_TOKEN}`);
  await settled(page);
});

afterEach(() => expectNoFaults(faults));

afterAll(() => Promise.all([browser.close(), daemon.stop()]));

test('the link logs in, and leaves no token in the address', async () => {
  await expectText(page.locator('h1'), 'Overview');
  expect(page.url()).toBe(`${daemon.url}/`);
});

test('a finding on the overview leads to its proven patch, which changes no other instance', async () => {
  await panel(page, 'Needs attention').getByRole('link', { name: RESIZED }).click();
  await expectText(panel(page, 'What changed'), 'instance_type − "medium" + "xlarge"');
  const fix = panel(page, 'Fix it in the code');
  await fix.getByRole('button', { name: 'Prepare a fix' }).click();
  await fix.getByText('Proven by a plan').waitFor({ timeout: 300_000 });
  await expectText(fix.getByRole('row', { name: 'production/web' }), /1 to change\s*No changes/);
  await expectText(fix.getByRole('row', { name: 'staging/web' }), /The same/);
  await fix.getByRole('button', { name: 'Copy' }).click();
  const patch = await page.evaluate(() => navigator.clipboard.readText());
  expect(patch).toContain(
    '+  instance_type = lookup(var.server_instance_type_overrides, count.index, "medium")',
  );
  expect(patch).toMatch(/b\/production\/web\/main.tf[^]*\+ .*_overrides = \{ "0" = "xlarge" \}/);
});

test('times are local, with UTC on hover', async () => {
  const time = panel(page, 'Details').locator('time').first();
  const at = new Date((await time.getAttribute('datetime'))!);
  const clock = (offsetMinutes: number) =>
    new Date(at.getTime() + offsetMinutes * 60_000).toISOString().slice(11, 16);
  expect(await time.innerText()).toContain(clock(330));
  expect(await time.getAttribute('title')).toMatch(new RegExp(`${clock(0)}:\\d\\d UTC`));
});

test('a finding says who made the change, once the audit trail has told', async () => {
  const at = '2027-01-02T03:10:00.000Z';
  const call = { at, who: 'OnCall/kim', via: 'console', action: 'ModifyInstanceAttribute', matches: true };
  const attribution = Attribution.parse({
    ...{ status: 'found', summary: 'Changed by OnCall/kim.', actor: 'OnCall/kim', final: true },
    ...{ from: at, to: at, checkedAt: at },
    events: [{ ...call, principal: null, eventId: null, source: 'cloudtrail' }],
  });
  await using store = await openStore(`${daemon.env.DRIFTLINE_DATA_DIR}/demo`, '');
  await store.db.finding.updateMany({
    where: { address: RESIZED, cause: 'out-of-band-change' },
    data: { attribution },
  });
  await page.reload();
  await expectText(
    panel(page, 'Who changed it'),
    'ModifyInstanceAttribute',
    'OnCall/kim · in the console · 2 Jan 2027, 08:40',
  );
});

test('a workspace says how it was last scanned, and when the engine last planned it', async () => {
  await panel(page, 'Details').getByRole('link', { name: 'production/web' }).click();
  await page.getByRole('button', { name: 'Scan now' }).click();
  await expectText(panel(page, 'Schedule'), /Last scan .*, by probe Last real plan (just now|\w+ ago)/);
});

test('filters and order live in the address, and survive a reload', async () => {
  await goToSection(page, 'Workspaces');
  await page.getByRole('searchbox', { name: 'Search by name' }).fill('network');
  await page.getByRole('combobox', { name: 'Team' }).click();
  await page.getByRole('option', { name: 'network-team' }).click();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('button', { name: 'Workspace', exact: true }).click();
  await page.reload();
  await expectText(page.locator('.row-link'), /^staging\/network production\/network$/);
  expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual({
    search: 'network',
    team: 'network-team',
    sort: 'name',
    order: 'desc',
  });

  await page.getByRole('searchbox').fill('no such name');
  await page.getByRole('button', { name: 'Clear filters' }).click();
  await expectText(page.locator('tbody'), 'shared/identity');
});

test('the keyboard alone reaches a workspace, a section and a row', async () => {
  await page.keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Jump to' }).fill('shared/ident');
  await page.getByRole('option', { name: 'shared/identity' }).waitFor();
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.keyboard.press('Enter');
  await expectText(page.locator('h1'), 'shared/identity');

  await page.keyboard.type('gf');
  await expectText(page.locator('h1'), 'Findings');
  await settled(page);
  const second = await page.locator('.row-link').nth(1).innerText();
  await page.keyboard.type('jjx');
  await expectText(page.locator('body'), '1 selected');
  await page.keyboard.press('Enter');
  await expectText(page.locator('h1'), second);
});

test('a token made on the system page logs in by the form, until it is revoked', async () => {
  await page.goto(`${daemon.url}/system?tab=tokens`);
  await page.getByRole('button', { name: 'New token' }).click();
  await submitDialog(page, 'Create the token', { Name: 'wallboard' });
  const token = await page.locator('pre').innerText();

  const { page: wallboard } = await openPage(browser);
  await wallboard.goto(`${daemon.url}/locks#token=wrong`);
  await wallboard.locator('[aria-invalid=true]').waitFor();
  expect(await accessibilityFaults(wallboard)).toEqual([]);
  await wallboard.getByLabel('Token').fill(` ${token} `);
  await wallboard.keyboard.press('Enter');
  await expectText(wallboard.locator('h1'), 'Locks');

  await page.getByRole('row', { name: 'wallboard' }).getByRole('button', { name: 'Revoke' }).click();
  await submitDialog(page, 'Revoke');
  await expectText(page.getByRole('row', { name: 'wallboard' }), 'Revoked');
  await expectText(wallboard.locator('main'), 'Log in to Driftline', '"wallboard" was revoked');
  await wallboard.close();
});

test('a link to nothing says so', async () => {
  for (const path of ['/findings/999999', '/no/such/page']) {
    await page.goto(daemon.url + path);
    await expectText(page.locator('main'), 'Not found');
  }
});

test('every page loads, passes axe in both themes and fits a phone', async () => {
  const lists = ['workspaces', 'scans', 'findings', 'shifts', 'anomalies'];
  const details = await Promise.all(lists.map(async (list) => `/${list}/${await firstId(list)}`));
  const paths = [
    ...[
      '/',
      '/workspaces',
      '/findings',
      '/inventory',
      '/locks',
      '/anomalies',
      '/reports',
      '/reports/last',
      '/rules',
      '/audit',
    ],
    ...[
      '/providers',
      '/providers?tab=matrix',
      '/providers?tab=exposures',
      '/providers/holds',
      '/system',
      '/system?tab=deliveries',
      '/system?tab=events',
    ],
    ...details,
    `/locks/${await firstId('locks/episodes')}`,
  ];
  for (const path of paths) {
    await page.goto(daemon.url + path);
    for (const [colorScheme, width] of [
      ['light', 1440],
      ['dark', 375],
    ] as const) {
      await page.setViewportSize({ width, height: 900 });
      await page.emulateMedia({ colorScheme });
      await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
      await settled(page);
      expect(await page.locator('main').innerText(), path).not.toMatch(/could not be loaded|Not found/);
      expect(await accessibilityFaults(page), `${path}, ${colorScheme}`).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBeLessThanOrEqual(
        width,
      );
    }
  }
});

test('an edit of a cloud file shows on the open page, and so does its undoing', async () => {
  const demo = new DemoLayout(daemon.env.DRIFTLINE_DATA_DIR!);
  const id = idInState(
    demo.fileOf('production/api', 'terraform.tfstate'),
    'module.api.demo_instance.server[0]',
  );
  const resize = (instance_type: unknown) =>
    editCloud(demo.cloudOf('production'), ({ objects }) => Object.assign(objects[id]!, { instance_type }));
  const before = readCloud(demo.cloudOf('production')).objects[id]!.instance_type;
  await page.goto(`${daemon.url}/workspaces/${(await daemon.workspace('production/api')).id}`);
  await settled(page);

  await resize('enormous');
  await expectText(panel(page, 'Timeline'), /1 difference, after an edit in the cloud/);
  await resize(before);
  await expectText(panel(page, 'Timeline'), /Nothing to act on, after an edit in the cloud/);
  await page.goto(`${daemon.url}/system?tab=events`);
  await expectText(page.locator('main'), /Over 1 scan in the last day/);
});

test('a stream that ends is opened again without a warning', async () => {
  const events = '**/api/v1/events';
  const second = new Promise((resolve) => void page.route(events, resolve));
  await page.route(events, (route) => route.fulfill({ contentType: 'text/event-stream', body: '' }), {
    times: 1,
  });
  await page.goto(`${daemon.url}/audit`);
  await second;
  expect(await page.locator('main').innerText()).not.toContain('does not answer');
  await page.unroute(events);
});

test('a page says when the daemon has gone, and keeps what it showed', async () => {
  await page.goto(`${daemon.url}/workspaces`);
  await settled(page);
  await daemon.stop();
  await expectText(page.locator('main'), 'Driftline does not answer', 'production/web');
});
